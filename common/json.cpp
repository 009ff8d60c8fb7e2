#include "common/json.hpp"

#include "common/files.hpp"
#include "common/raw_json.hpp"

namespace brood {

Json parse_json(std::string_view text, std::string_view what) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > raw_json::max_depth) {
      throw Misuse("{} is nested more than {} levels deep", what, raw_json::max_depth);
    }
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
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
