#include "tasks/contract/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace brood {
namespace {

bool accepts(const Setting& setting, const Json& value) {
  const auto in_range = [&](double number) {
    return number >= setting.low && number <= setting.high;
  };
  switch (setting.type) {
    case Setting::Type::integer:
      return value.is_number() && in_range(value) &&
             std::trunc(value.get<double>()) == value.get<double>();
    case Setting::Type::real:
      return value.is_number() && in_range(value);
    case Setting::Type::text:
      return value.is_string() && in_range(static_cast<double>(value.get<std::string>().size()));
    case Setting::Type::choice:
      return value.is_string() && std::ranges::count(setting.choices, value.get<std::string>()) > 0;
    case Setting::Type::flag:
      return value.is_boolean();
    case Setting::Type::object:
      return value.is_object();
    case Setting::Type::names:  // Iterating a text gives that text.
      return (value.is_array() || value.is_string() || value.is_number()) &&
             in_range(static_cast<double>(value.size())) &&
             std::ranges::all_of(value, [](const Json& name) {
               return name.is_number() || (name.is_string() && !name.get<std::string>().empty());
             });
  }
  return false;
}

}  // namespace

Setting Setting::integer(std::string name, std::int64_t fallback, double low, double high,
                         std::string help) {
  return {.name = std::move(name),
          .type = Type::integer,
          .fallback = fallback,
          .low = low,
          .high = high,
          .help = std::move(help)};
}

Setting Setting::real(std::string name, double fallback, double low, double high,
                      std::string help) {
  return {.name = std::move(name),
          .type = Type::real,
          .fallback = fallback,
          .low = low,
          .high = high,
          .help = std::move(help)};
}

Setting Setting::text(std::string name, std::string fallback, double low, double high,
                      std::string help) {
  return {.name = std::move(name),
          .type = Type::text,
          .fallback = std::move(fallback),
          .low = low,
          .high = high,
          .help = std::move(help)};
}

Setting Setting::choice(std::string name, std::vector<std::string> choices, std::string help) {
  return {.name = std::move(name),
          .type = Type::choice,
          .fallback = choices.front(),
          .choices = std::move(choices),
          .help = std::move(help)};
}

Setting Setting::flag(std::string name, bool fallback, std::string help) {
  return {
      .name = std::move(name), .type = Type::flag, .fallback = fallback, .help = std::move(help)};
}

Setting Setting::object(std::string name, std::string help) {
  return {.name = std::move(name),
          .type = Type::object,
          .fallback = Json::object(),
          .help = std::move(help)};
}

Setting Setting::names(std::string name, const std::vector<std::string>& fallback, double most,
                       std::string help) {
  return {.name = std::move(name),
          .type = Type::names,
          .fallback = fallback,
          .high = most,
          .help = std::move(help)};
}

std::string Setting::expectation() const {
  if (type == Type::names) return fmt::format("a list of up to {} names", high);
  if (type == Type::flag) return "true or false";
  if (type == Type::object) return "a JSON object";
  if (type == Type::integer) return fmt::format("a whole number from {} to {}", low, high);
  if (type == Type::real) return fmt::format("a number from {} to {}", low, high);
  if (type == Type::text) return fmt::format("a text of {} to {} bytes", low, high);
  return fmt::format("one of {}", fmt::join(choices, ", "));
}

Json resolve(const Declaration& declaration, const Json& given) {
  if (!given.is_object()) throw Misuse("settings must be a JSON object");
  Json values = Json::object();
  for (const Setting& setting : declaration) {
    const Json& value = given.contains(setting.name) ? given[setting.name] : setting.fallback;
    if (!accepts(setting, value)) {
      throw SettingError(setting.name, fmt::format("must be {}, not {:.60}", setting.expectation(),
                                                   to_text(value)));
    }
    values[setting.name] =
        setting.type == Setting::Type::integer ? Json(value.get<std::int64_t>()) : value;
    if (setting.type != Setting::Type::names) continue;
    Json& names = values[setting.name] = Json::array();
    for (const Json& name : value) names.push_back(name.is_number() ? Json(to_text(name)) : name);
  }
  for (const auto& [name, value] : given.items()) {
    if (values.contains(name)) continue;
    if (declaration.empty()) throw SettingError(name, "is no setting here; there are none");
    throw SettingError(
        name, fmt::format("is no setting here; there are {}",
                          fmt::join(declaration | std::views::transform(&Setting::name), ", ")));
  }
  return values;
}

Json checked(const Setting& setting, const Json& value) {
  return resolve({setting}, {{setting.name, value}}).at(setting.name);
}

std::string flag_of(std::string setting) {
  if (setting == "colour") return "--gray";
  if (setting == "class_weights") return "--class-weight";
  std::ranges::replace(setting, '_', '-');
  return "--" + setting;
}

Json schema_of(const Declaration& declaration) {
  constexpr std::array type_names{"integer", "real", "text", "choice", "flag", "object", "names"};
  Json schema = Json::array();
  for (const Setting& setting : declaration) {
    Json entry{{"name", setting.name},
               {"type", type_names.at(static_cast<std::size_t>(setting.type))},
               {"default", setting.fallback},
               {"help", setting.help}};
    if (!setting.choices.empty()) entry["choices"] = setting.choices;
    if (setting.low < setting.high) entry.update({{"min", setting.low}, {"max", setting.high}});
    schema.push_back(std::move(entry));
  }
  return schema;
}

}  // namespace brood
