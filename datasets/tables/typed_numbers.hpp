// The one rule for numbers that a person has typed together: in a file of trials, a form or a flag.
#pragma once

#include <optional>
#include <string_view>

namespace brood {

/// Most numbers have one reading, whatever their decimal mark. The mark in 1,250 or 1.250 may set
/// off decimals or thousands, so the marks of the other numbers decide. With no other mark, a point
/// is a decimal point.
class TypedNumbers {
 public:
  /// Call for every text before the first `read`.
  void learn(std::string_view text);
  /// Empty if the text is no finite number. Throws `Misuse` if the other numbers do not decide.
  std::optional<double> read(std::string_view text) const;

 private:
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace brood
