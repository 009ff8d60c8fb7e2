#include "producer/api/messages.hpp"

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

}  // namespace brood::producer
