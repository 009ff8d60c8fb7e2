#include "common/raw_json.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <charconv>
#include <cmath>
#include <ranges>

#include "common/errors.hpp"
#include "common/json.hpp"

namespace brood::raw_json {
namespace {

constexpr std::size_t max_members = 256;
constexpr std::size_t max_texts = 100'000;

/// Boost.JSON's handler for a parser that only checks, and on request collects strings.
struct Checker {
  using Code = boost::system::error_code;
  using Piece = boost::json::string_view;
  static constexpr std::size_t max_object_size = -1;
  static constexpr std::size_t max_array_size = -1;
  static constexpr std::size_t max_key_size = -1;
  static constexpr std::size_t max_string_size = -1;

  bool on_string_part(Piece piece, std::size_t, Code&) const {
    if (collected != nullptr) collected->append(piece);
    return true;
  }
  bool on_string(Piece piece, std::size_t size, Code& code) const {
    return on_string_part(piece, size, code);
  }
  static bool on_document_begin(Code&) { return true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_object_begin(Code&) { return true; }
  static bool on_object_end(std::size_t, Code&) { return true; }
  static bool on_array_begin(Code&) { return true; }
  static bool on_array_end(std::size_t, Code&) { return true; }
  static bool on_key_part(Piece, std::size_t, Code&) { return true; }
  static bool on_key(Piece, std::size_t, Code&) { return true; }
  static bool on_number_part(Piece, Code&) { return true; }
  static bool on_int64(std::int64_t, Piece, Code&) { return true; }
  static bool on_uint64(std::uint64_t, Piece, Code&) { return true; }
  static bool on_double(double, Piece, Code&) { return true; }
  static bool on_bool(bool, Code&) { return true; }
  static bool on_null(Code&) { return true; }
  static bool on_comment_part(Piece, Code&) { return true; }
  static bool on_comment(Piece, Code&) { return true; }

  std::string* collected;
};

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

void skip_space(std::string_view& rest) {
  while (!rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
}

bool take(std::string_view& rest, char wanted) {
  skip_space(rest);
  if (!rest.starts_with(wanted)) return false;
  rest.remove_prefix(1);
  return true;
}

void expect_end(std::string_view rest) {
  skip_space(rest);
  if (!rest.empty()) throw Misuse("invalid JSON: there is more after the value");
}

/// `room` allows for the levels of envelopes between this value and a payload in it.
std::string_view take_value(std::string_view& rest, int room = 0, std::string* strings = nullptr) {
  boost::json::parse_options options;
  options.max_depth = max_depth + room;
  options.numbers = boost::json::number_precision::none;
  options.allow_infinity_and_nan = true;
  options.allow_invalid_utf16 = true;  // Python writes lone surrogates.
  boost::json::basic_parser<Checker> parser(options, strings);

  skip_space(rest);
  boost::system::error_code code;
  std::string_view value = rest.substr(0, parser.write_some(false, rest.data(), rest.size(), code));
  if (code == boost::json::error::too_deep) {
    throw Misuse("JSON may nest at most {} levels deep", max_depth);
  }
  if (code) throw Misuse("invalid JSON: {}", code.message());
  rest.remove_prefix(value.size());
  while (is_space(value.back())) value.remove_suffix(1);
  return value;
}

std::string take_string(std::string_view& rest, std::string_view what) {
  skip_space(rest);
  if (!rest.starts_with('"')) throw Misuse("{} must be a string", what);
  std::string text;
  take_value(rest, 0, &text);
  return text;
}

/// Reads `open`, then items between commas, then `close`.
template <class TakeItem>
void take_list(std::string_view& rest, char open, char close, std::size_t limit,
               const TakeItem& take_item) {
  const std::string_view kind = open == '[' ? "array" : "object";
  if (!take(rest, open)) throw Misuse("expected a JSON {}", kind);
  if (take(rest, close)) return;
  for (std::size_t count = 0; count == 0 || take(rest, ','); ++count) {
    if (count == limit) throw Misuse("this JSON {} may hold at most {} items", kind, limit);
    take_item();
  }
  if (!take(rest, close)) throw Misuse("invalid JSON: expected ',' or '{}'", close);
}

}  // namespace

std::string_view check(std::string_view text) {
  const std::string_view value = take_value(text);
  expect_end(text);
  return value;
}

bool is_array(std::string_view text) { return take(text, '['); }

Object::Object(std::string_view text) {
  read(text);
  expect_end(text);
}

void Object::read(std::string_view& rest) {
  members_.reserve(8);
  take_list(rest, '{', '}', max_members, [&] {
    std::string key = take_string(rest, "a key");
    if (!take(rest, ':')) throw Misuse("invalid JSON: expected ':'");
    const int room = key == "payload" || key == "result" ? 0 : 2;
    members_.emplace_back(std::move(key), take_value(rest, room));
  });
}

std::optional<std::string_view> Object::find(std::string_view key) const {
  for (const auto& [name, value] : std::views::reverse(members_)) {
    if (name == key) return value;
  }
  return std::nullopt;
}

std::string_view Object::at(std::string_view key) const {
  if (const auto value = find(key)) return *value;
  throw Misuse("\"{}\" is missing", key);
}

std::optional<std::string_view> Object::given(std::string_view key) const {
  const auto value = find(key);
  return value == "null" ? std::nullopt : value;
}

std::optional<std::string> Object::text(std::string_view key) const {
  auto value = given(key);
  return value ? std::optional(take_string(*value, key)) : std::nullopt;
}

std::string Object::required_text(std::string_view key) const {
  std::string_view value = at(key);
  return take_string(value, key);
}

std::vector<std::string> Object::texts(std::string_view key) const {
  std::vector<std::string> result;
  std::string_view rest = given(key).value_or("[]");
  if (!is_array(rest)) throw Misuse("{} must be an array of strings", key);
  const std::string what = fmt::format("each of {}", key);
  take_list(rest, '[', ']', max_texts, [&] { result.push_back(take_string(rest, what)); });
  return result;
}

std::optional<double> Object::number(std::string_view key, double low, double high) const {
  const auto value = given(key);
  if (!value) return std::nullopt;
  double result = NAN;
  std::from_chars(value->begin(), value->end(), result);
  if (result >= low && result <= high) return result;
  throw Misuse("{} must be a number from {} to {}", key, low, high);
}

std::optional<int> Object::integer(std::string_view key, int low, int high) const {
  const auto value = number(key, low, high);
  if (!value) return std::nullopt;
  if (std::trunc(*value) != *value) throw Misuse("{} must be a whole number", key);
  return static_cast<int>(*value);
}

bool Object::flag(std::string_view key) const {
  const std::string_view value = given(key).value_or("false");
  if (value == "true" || value == "1") return true;
  if (value == "false" || value == "0") return false;
  throw Misuse("{} must be true or false", key);
}

std::optional<Object> Object::object(std::string_view key) const {
  const auto value = given(key);
  if (value && !value->starts_with('{')) throw Misuse("{} must be an object", key);
  return value ? std::optional(Object(*value)) : std::nullopt;
}

std::vector<Object> objects(std::string_view text, std::size_t limit) {
  std::vector<Object> result;
  take_list(text, '[', ']', limit, [&] {
    result.push_back(Object());
    result.back().read(text);
  });
  expect_end(text);
  return result;
}

std::string quote(std::string_view text) {
  const bool plain =
      std::ranges::all_of(text, [](char c) { return c >= ' ' && c != '"' && c != '\\'; });
  return plain ? fmt::format("\"{}\"", text) : to_text(Json(text));
}

std::string quote_all(const std::vector<std::string>& texts) {
  return array_of(texts, [](std::string& out, const std::string& text) { out += quote(text); });
}

}  // namespace brood::raw_json
