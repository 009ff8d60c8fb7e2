// What loggers write for no reading, such as -200 or 9999.
#pragma once

#include "datasets/tables/recordings/recording.hpp"

namespace brood::datasets {

/// Those that the setting `missing` names for one column.
class MissingCodes {
 public:
  /// Each entry is a number or a word, for all columns; or `column=code`.
  MissingCodes(const Names& setting, std::string_view column);

  bool has(std::string_view cell, std::optional<double> value) const;

 private:
  Names words_;
  std::vector<double> numbers_;
};

/// A value that lies apart from all the other values of its column.
struct LikelyCode {
  double value;
  std::string sentence;  // On where it first is, and what the column holds besides.
};

/// A value that loggers are known to use needs to lie less far apart than any other.
std::vector<LikelyCode> likely_codes(std::span<const Recording> recordings, const Names& columns);

}  // namespace brood::datasets
