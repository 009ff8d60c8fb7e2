#include "common/json.hpp"

#include <algorithm>

#include "common/files.hpp"
#include "common/raw_json.hpp"

namespace brood {

namespace {

bool nests_within(const Json& value, int levels) {
  if (!value.is_structured()) return true;
  return levels > 0 && std::ranges::all_of(
                           value, [&](const Json& part) { return nests_within(part, levels - 1); });
}

}  // namespace

// The depth is checked afterwards: with a callback, the parser takes quadratic time over an array
// of objects. Neither parsing nor destroying recurses.
Json parse_json(std::string_view text, std::string_view what) {
  try {
    Json value = Json::parse(text);
    if (!nests_within(value, raw_json::max_depth))
      throw Misuse("{} is nested more than {} levels deep", what, raw_json::max_depth);
    return value;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Misuse("{} is not valid JSON: {}", what, message.substr(message.find("] ") + 2));
  }
}

Json read_json(const fs::path& file) { return parse_json(read_file(file), file.string()); }

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace brood
