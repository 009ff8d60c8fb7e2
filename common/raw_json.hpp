// Checks and slices JSON without building a tree, so that values travel byte for byte.
// Python's NaN, Infinity and -Infinity are accepted. Everything here throws `Misuse` on bad input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace brood::raw_json {

/// How deeply a payload or result may nest. Envelopes around it do not count.
constexpr int max_depth = 256;

/// Gives the one value that `text` holds, without the white space around it.
std::string_view check(std::string_view text);

bool is_array(std::string_view text);

/// The members of an object, as slices of the text that it was read from.
class Object {
 public:
  explicit Object(std::string_view text);

  const auto& members() const { return members_; }
  /// A member that may be null.
  std::optional<std::string_view> find(std::string_view key) const;
  std::string_view at(std::string_view key) const;

  // For these, null is the same as absent.
  std::optional<std::string> text(std::string_view key) const;
  std::string required_text(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  std::optional<double> number(std::string_view key, double low, double high) const;
  std::optional<int> integer(std::string_view key, int low, int high) const;
  bool flag(std::string_view key) const;
  std::optional<Object> object(std::string_view key) const;

 private:
  friend std::vector<Object> objects(std::string_view text, std::size_t limit);
  Object() = default;
  void read(std::string_view& rest);
  std::optional<std::string_view> given(std::string_view key) const;

  std::vector<std::pair<std::string, std::string_view>> members_;
};

/// The elements of an array of at most `limit` objects.
std::vector<Object> objects(std::string_view text, std::size_t limit);

/// A JSON string that holds `text`.
std::string quote(std::string_view text);
std::string quote_all(const std::vector<std::string>& texts);

/// An array of what `append(out, item)` writes for each item.
template <class Range, class Append>
std::string array_of(const Range& items, const Append& append) {
  std::string out = "[";
  for (const auto& item : items) {
    if (out.size() > 1) out += ',';
    append(out, item);
  }
  out += ']';
  return out;
}

}  // namespace brood::raw_json
