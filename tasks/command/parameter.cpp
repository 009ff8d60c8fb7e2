#include "tasks/command/parameter.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tasks/contract/settings.hpp"

namespace brood::command {
namespace {

struct Form {
  std::string name;
  std::set<std::string> required;
  std::set<std::string> optional;
};

void check_keys(const Json& declaration) {
  static const std::vector<Form> forms{{"real", {"min", "max"}, {"log", "start"}},
                                       {"integer", {"min", "max"}, {"log", "start"}},
                                       {"choice", {"choices"}, {"start"}},
                                       {"flag", {}, {"start"}},
                                       {"vector", {"size", "min", "max"}, {"log", "start"}}};
  if (!declaration.contains("type") || !declaration["type"].is_string())
    throw Misuse(R"(it must be like {{"type": "real", "min": 0, "max": 1}})");
  const Form& form = find_kind(forms, declaration["type"].get<std::string>(), "type");
  std::set<std::string> known = form.optional;
  known.insert("fixed");
  known.insert(form.required.begin(), form.required.end());
  for (const auto& [key, value] : declaration.items()) {
    if (key != "type" && !known.contains(key))
      throw Misuse("{} is no key of the type {}; there are {}", key, form.name,
                   fmt::join(known, ", "));
  }
  for (const std::string& key : form.required) {
    if (!declaration.contains(key)) throw Misuse("it needs \"{}\"", key);
  }
}

void read_range(Parameter& parameter, const Json& declaration) {
  const auto end = [&](const std::string& key) -> double {
    return checked(parameter.type == Parameter::Type::integer
                       ? Setting::integer(key, 0, -1e15, 1e15, "")
                       : Setting::real(key, 0, -1e100, 1e100, ""),
                   declaration[key]);
  };
  parameter.low = end("min");
  parameter.high = end("max");
  if (parameter.low > parameter.high) throw Misuse("min must not be above max");
  parameter.logarithmic =
      checked(Setting::flag("log", false, ""), declaration.value("log", Json(false)));
  if (parameter.logarithmic && parameter.low <= 0) throw Misuse("with log, min must be above 0");
}

void read_choices(Parameter& parameter, const Json& choices) {
  if (!choices.is_array() || choices.empty() || choices.size() > 1000)
    throw Misuse("choices must be a list of 1 to 1000 values");
  choices.get_to(parameter.choices);
}

/// On the scale on which places are even. A whole number has all that rounds to it.
std::pair<double, double> ends_of(const Parameter& parameter) {
  const double margin = parameter.type == Parameter::Type::real ? 0 : 0.5;
  const double low = parameter.low - margin;
  const double high = parameter.high + margin;
  if (parameter.logarithmic) return {std::log(low), std::log(high)};
  return {low, high};
}

}  // namespace

Parameter Parameter::declared(const std::string& name, const Json& declaration) try {
  if (name.empty() || name.size() > 200) throw Misuse("a name must have 1 to 200 bytes");
  check_keys(declaration);
  Parameter parameter{.name = name};
  const std::string type = declaration["type"];
  if (type == "choice" || type == "flag") {
    parameter.type = Type::choice;
    read_choices(parameter, declaration.value("choices", Json{false, true}));
    parameter.high = static_cast<double>(parameter.choices.size() - 1);
  } else {
    if (type == "integer") parameter.type = Type::integer;
    read_range(parameter, declaration);
  }
  if (type == "vector")
    checked(Setting::integer("size", 1, 1, 10'000, ""), declaration["size"])
        .get_to(parameter.size.emplace());
  if (declaration.contains("start"))
    parameter.start = parameter.accepted(declaration["start"], "start");
  if (declaration.contains("fixed")) {
    parameter.fixed = parameter.accepted(declaration["fixed"], "fixed");
  } else if (parameter.type != Type::choice && parameter.low == parameter.high) {
    parameter.fixed = parameter.accepted(parameter.low, "min");
  }
  return parameter;
} catch (const Misuse& error) {
  throw Misuse("parameter \"{:.200}\": {}", name, error.what());
}

Json Parameter::accepted(const Json& value, const std::string& what) const {
  const auto element = [&](const Json& one) -> Json {
    if (type == Type::integer) return checked(Setting::integer(what, 0, low, high, ""), one);
    if (type == Type::real)
      return checked(Setting::real(what, 0, low, high, ""), one).get<double>();
    const auto found = std::ranges::find(choices, one);
    if (found == choices.end()) throw Misuse("{} must be one of {:.200}", what, to_text(choices));
    return *found;
  };
  if (!size) return element(value);
  if (!value.is_array()) return Json::array_t(*size, element(value));
  if (value.size() != *size) throw Misuse("{} must be one number, or {}", what, *size);
  Json::array_t elements;
  for (const Json& one : value) elements.push_back(element(one));
  return elements;
}

std::string Parameter::name_of(std::size_t element) const {
  return size ? fmt::format("{}[{}]", name, element) : name;
}

Axis Parameter::axis() const {
  Axis axis{.values = type == Type::real || logarithmic ? 0 : high - low + 1};
  for (const Json& choice : choices) axis.choices.push_back(place_of(choice));
  return axis;
}

Json Parameter::value_at(double place) const {
  const auto [first, last] = ends_of(*this);
  const double scaled = std::lerp(first, last, place);
  const double number = std::clamp(logarithmic ? std::exp(scaled) : scaled, low, high);
  if (type == Type::real) return number;
  return type == Type::integer ? Json(std::llround(number)) : choices[std::llround(number)];
}

double Parameter::place_of(const Json& value) const {
  const double number =
      type == Type::choice
          ? static_cast<double>(std::ranges::find(choices, value) - choices.begin())
          : value.get<double>();
  const auto [first, last] = ends_of(*this);
  return ((logarithmic ? std::log(number) : number) - first) / (last - first);
}

}  // namespace brood::command
