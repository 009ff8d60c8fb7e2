// Numbers with a decimal point or comma, and perhaps the other of the two between thousands.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace brood {

/// With a decimal point or comma, and no thousands. Empty unless it is all one finite number.
std::optional<double> number_in(std::string_view text);
/// Whether some notation reads it.
bool looks_like_number(std::string_view text);
/// An empty cell, or what programs write for one, such as NaN or #N/A.
bool marks_missing_value(std::string_view text);
/// 1 for ON, True or Yes, and 0 for their opposites, in any letter case.
std::optional<double> switch_in(std::string_view text);

/// With a plain minus in front, and without the spaces or apostrophes that set off thousands.
std::string plain_number(std::string_view text);

class Notation {
 public:
  /// `auto`, `point` or `comma`.
  explicit Notation(std::string_view decimal_mark = "auto");

  /// In 1,234 the comma could be either, so the first number that leaves no doubt decides for all.
  /// `place` is called if this one leaves a doubt.
  void learn(std::string_view text, const std::function<std::string()>& place);
  bool is_known() const { return mark_.has_value(); }

  /// Throws if what it has learned leaves a doubt.
  char decimal_mark() const;
  std::optional<double> read(std::string_view text) const;

 private:
  std::optional<char> mark_;
  std::string doubt_;
};

}  // namespace brood
