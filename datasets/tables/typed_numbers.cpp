#include "datasets/tables/typed_numbers.hpp"

#include <cmath>

#include "common/errors.hpp"
#include "datasets/tables/numbers.hpp"

namespace brood {
namespace {

/// The decimal mark that the text shows beyond doubt, or 0.
char certain_mark_of(std::string_view text) {
  Notation notation;
  notation.learn(text, [] { return std::string(); });
  return notation.is_known() ? notation.decimal_mark() : '\0';
}

}  // namespace

void TypedNumbers::learn(std::string_view text) {
  const char mark = certain_mark_of(text);
  has_decimal_point_ = has_decimal_point_ || mark == '.';
  has_decimal_comma_ = has_decimal_comma_ || mark == ',';
}

std::optional<double> TypedNumbers::read(std::string_view text) const {
  const std::optional<double> with_point = Notation("point").read(text);
  const std::optional<double> with_comma = Notation("comma").read(text);
  if (const char mark = certain_mark_of(text)) return mark == '.' ? with_point : with_comma;
  if (!with_point || !with_comma || with_point == with_comma)
    return with_point ? with_point : with_comma;
  if (has_decimal_point_ != has_decimal_comma_) return has_decimal_point_ ? with_point : with_comma;
  if (!has_decimal_comma_ && text.find(',') == std::string_view::npos) return with_point;
  const double decimals = std::abs(*with_point) < std::abs(*with_comma) ? *with_point : *with_comma;
  const double thousands = decimals == *with_point ? *with_comma : *with_point;
  throw Misuse("\"{}\" is ambiguous; write {} or {:.4f}", text, thousands, decimals);
}

}  // namespace brood
