// Reading the parts of a request to the REST API, and making its answer.
#pragma once

#include "common/http/message.hpp"
#include "common/json.hpp"

namespace brood::producer {

/// The number in the path.
std::int64_t id_in(const http::Request& request);
/// The body, which must be a JSON object.
Json object_in(const http::Request& request);
/// Both throw a `SettingError` that names the key.
std::string text_in(const Json& body, const std::string& key);
void require_only(const Json& body, std::initializer_list<std::string_view> keys);

/// The first choice is the default.
std::string choice_parameter(const http::Request& request, const std::string& name,
                             std::vector<std::string> choices);
/// Throws a `SettingError` unless the parameter is absent, empty or a number in the range.
std::optional<double> number_parameter(const http::Request& request, const std::string& name,
                                       double low, double high);
/// A whole number from 0, which is also the default.
std::int64_t count_parameter(const http::Request& request, const std::string& name);

http::Response answer(const Json& json, int status = 200);
/// The headers that make a browser save a file under this name.
http::Fields attachment(std::string_view name);

}  // namespace brood::producer
