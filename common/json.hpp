// JSON as a tree, for what brood must understand. `raw_json.hpp` is for what it only passes on.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace brood {

using Json = nlohmann::json;

/// Throws `Misuse`, naming `what`, if the text is no JSON or is nested too deeply.
Json parse_json(std::string_view text, std::string_view what);
Json read_json(const std::filesystem::path& file);

/// Never fails: bytes that are no UTF-8, as in a program's stderr, become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

}  // namespace brood
