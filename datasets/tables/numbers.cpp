#include "datasets/tables/numbers.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>

#include "common/errors.hpp"

namespace brood {
namespace {

constexpr std::size_t max_number_size = 400;

/// As C writes it.
std::optional<double> c_number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = NAN;
  const bool whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string with_plain_minus(std::string_view text) {
  std::string number(text);
  for (const std::string_view minus : {"\u2212", "\u2013"}) {
    for (std::size_t at = 0; (at = number.find(minus, at)) != std::string::npos;)
      number.replace(at, minus.size(), "-");
  }
  return number;
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  if (text.size() > max_number_size) return std::nullopt;
  std::string number = with_plain_minus(text);
  std::ranges::replace(number, ',', '.');
  return c_number_in(number);
}

bool looks_like_number(std::string_view text) {
  return Notation("point").read(text) || Notation("comma").read(text);
}

bool marks_missing_value(std::string_view text) {
  constexpr std::array marks{"",   "-",    ".",   "null", "nan", "-nan",
                             "na", "<na>", "n/a", "#n/a", "none"};
  return text.size() <= 4 && std::ranges::count(marks, boost::to_lower_copy(std::string(text))) > 0;
}

std::optional<double> switch_in(std::string_view text) {
  if (text.size() > 5) return std::nullopt;
  const std::string word = boost::to_lower_copy(std::string(text));
  if (word == "on" || word == "true" || word == "yes") return 1;
  if (word == "off" || word == "false" || word == "no") return 0;
  return std::nullopt;
}

std::string plain_number(std::string_view text) {
  if (text.size() > max_number_size) return std::string(text);
  std::string number = with_plain_minus(text);
  // Accountants and SAP write -1.5 as (1.5) and 1.5-.
  if (number.size() > 1 && std::isdigit(static_cast<unsigned char>(number.end()[-2])) != 0) {
    if (number.starts_with('(') && number.ends_with(')'))
      number = '-' + number.substr(1, number.size() - 2);
    if (number.ends_with('-')) number = '-' + number.substr(0, number.size() - 1);
  }
  for (const std::string_view mark : {" ", "'", "\u00a0", "\u2009", "\u202f", "\u2019"}) {
    for (std::size_t at = 0; (at = number.find(mark, at)) != std::string::npos; ++at) {
      const std::size_t group = at + mark.size();
      if (std::min(number.find_first_not_of("0123456789", group), number.size()) == group + 3)
        number.erase(at, mark.size());
    }
  }
  return number;
}

Notation::Notation(std::string_view decimal_mark) {
  if (decimal_mark != "auto") mark_ = decimal_mark == "comma" ? ',' : '.';
}

void Notation::learn(std::string_view text, const std::function<std::string()>& place) {
  if (mark_ || text.find_first_of(".,") == std::string_view::npos || !looks_like_number(text))
    return;
  const std::string number = plain_number(text);
  const std::string_view digits = std::string_view(number).substr(number.find_first_not_of("+-"));
  const std::size_t first = digits.find_first_of(".,");
  const std::size_t last = digits.find_last_of(".,");
  const bool may_be_thousands = first == last && last >= 1 && last <= 3 &&
                                digits.size() == last + 4 && digits[0] != '0' &&
                                digits.find_first_of("eE") == std::string_view::npos;
  if (first != last && digits[first] == digits[last]) {
    mark_ = digits[last] == '.' ? ',' : '.';
  } else if (!may_be_thousands) {
    mark_ = digits[last];
  } else if (digits[last] == ',' && doubt_.empty()) {
    doubt_ = fmt::format("{}: the comma in \"{}\"", place(), text);
  }
}

char Notation::decimal_mark() const {
  if (mark_ || doubt_.empty()) return mark_.value_or('.');
  throw Error(
      "{} may set off decimals or thousands; set the problem's decimal_mark to comma or point",
      doubt_);
}

std::optional<double> Notation::read(std::string_view text) const {
  if (text.size() > max_number_size) return std::nullopt;
  const char mark = decimal_mark();
  if (const auto value = mark == '.' ? c_number_in(text) : std::nullopt) return value;
  std::string number = plain_number(text);
  const char other_mark = mark == '.' ? ',' : '.';
  const std::size_t last_group = number.rfind(other_mark);
  if (last_group != std::string::npos &&
      std::min(number.find(mark), number.size()) != last_group + 4)
    return std::nullopt;
  std::erase(number, other_mark);
  return number_in(number);
}

}  // namespace brood
