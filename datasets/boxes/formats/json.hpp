// What the formats in JSON share.
#pragma once

#include <functional>

#include "common/json.hpp"
#include "datasets/boxes/annotations.hpp"

namespace brood::datasets {

/// Throws if the file is too large to be parsed.
std::string json_text(const Source& source, const std::string& file);
/// Whether the word is there in quotes. That tells the format of a damaged file too.
bool has_key(std::string_view text, std::string_view key);

/// Parses the file for `read`, and makes all errors name the file. `tool` is the format's name.
void read_json_labels(const Source& source, const std::string& file, std::string_view tool,
                      const std::function<void(const Json& root)>& read);

/// Scripts write numbers as strings too.
double json_number(const Json& value);
double number_or_zero(const Json& object, const char* key);
/// A name or an id, which may be written as a number. Empty for null.
std::string json_word(const Json& value);
/// The same, without the spaces that people type around a class.
std::string json_class_name(const Json& value);
const Json& list_in(const Json& object, const char* key);

/// Of an object with `x` and `y`, its top left corner, and `width` and `height`.
Area area_in(const Json& object);
/// `x, y, x, y, …` of `[[x, y], [x, y], …]`.
std::vector<double> coordinates_in(const Json& points);

}  // namespace brood::datasets
