#include "datasets/boxes/formats/json.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "datasets/tables/numbers.hpp"

namespace brood::datasets {

std::string json_text(const Source& source, const std::string& file) {
  constexpr std::uintmax_t most_bytes = 512 << 20;  // Its tree takes about eight times as much.
  std::error_code unknown;
  if (fs::file_size(source.folder / file, unknown) > most_bytes && !unknown) {
    throw Error("{} is larger than {} MiB; cut it down to the frames that you need",
                source.path_of(file), most_bytes >> 20);
  }
  return source.read(file);
}

bool has_key(std::string_view text, std::string_view key) {
  return text.find(fmt::format("\"{}\"", key)) != std::string_view::npos;
}

void read_json_labels(const Source& source, const std::string& file, std::string_view tool,
                      const std::function<void(const Json& root)>& read) {
  const std::string text = json_text(source, file);
  try {
    read(parse_json(text, "it"));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{} is not as {} has it: {}", source.path_of(file), tool,
                message.substr(message.find("] ") + 2));
  } catch (const Error& error) {
    throw Error("{}: {}", source.path_of(file), error.what());
  }
}

double json_number(const Json& value) {
  if (value.is_number()) return value;
  const auto number = value.is_string() ? number_in(value.get<std::string>()) : std::nullopt;
  if (!number) throw Error("{:.60} is no number", to_text(value));
  return *number;
}

double number_or_zero(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? 0 : json_number(*found);
}

std::string json_word(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value;
  return value.is_number_float() ? fmt::to_string(value.get<double>()) : to_text(value);
}

std::string json_class_name(const Json& value) { return boost::trim_copy(json_word(value)); }

const Json& list_in(const Json& object, const char* key) {
  if (!object.contains(key) || !object[key].is_array()) throw Error("it has no list of {}", key);
  return object[key];
}

Area area_in(const Json& object) {
  return {.left = json_number(object.at("x")),
          .top = json_number(object.at("y")),
          .width = json_number(object.at("width")),
          .height = json_number(object.at("height"))};
}

std::vector<double> coordinates_in(const Json& points) {
  std::vector<double> coordinates;
  for (const Json& point : points) {
    coordinates.push_back(json_number(point.at(0)));
    coordinates.push_back(json_number(point.at(1)));
  }
  return coordinates;
}

}  // namespace brood::datasets
