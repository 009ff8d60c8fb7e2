#include "producer/api/messages.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "tasks/contract/settings.hpp"

namespace brood::producer {

http::Response answer(const Json& json, int status) {
  return http::json_response(to_text(json), status);
}

std::int64_t id_in(const http::Request& request) {
  const std::string_view text = request.last_argument();
  std::int64_t id = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), id);
  if (error != std::errc() || end != text.end())
    throw http::StatusError(404, "{:.60} is no id", text);
  return id;
}

Json object_in(const http::Request& request) {
  Json body = parse_json(request.body, "the body");
  if (!body.is_object()) throw Misuse("the body must be a JSON object");
  return body;
}

std::string text_in(const Json& body, const std::string& key) {
  return checked(Setting::text(key, "", 1, 4096, ""), body.value(key, Json()));
}

void require_only(const Json& body, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : body.items()) {
    if (std::ranges::count(keys, key) == 0)
      throw SettingError(key, fmt::format("is no key here; there are {}", fmt::join(keys, ", ")));
  }
}

http::Fields attachment(std::string_view name) {
  return {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", name)}};
}

std::string choice_parameter(const http::Request& request, const std::string& name,
                             std::vector<std::string> choices) {
  const std::string_view value = request.parameter(name).value_or("");
  return resolve({Setting::choice(name, std::move(choices), "")},
                 value.empty() ? Json::object() : Json{{name, value}})
      .at(name);
}

std::optional<double> number_parameter(const http::Request& request, const std::string& name,
                                       double low, double high) {
  const std::string_view text = request.parameter(name).value_or("");
  if (text.empty()) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || std::isnan(number) || number < low ||
      number > high) {
    throw SettingError(name,
                       fmt::format("must be a number from {} to {}, not {:.60}", low, high, text));
  }
  return number;
}

std::int64_t count_parameter(const http::Request& request, const std::string& name) {
  return std::llround(number_parameter(request, name, 0, 1e15).value_or(0));
}

}  // namespace brood::producer
