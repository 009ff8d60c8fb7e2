#include "cli/setting_flags.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "tasks/contract/problem.hpp"

namespace brood::cli {
namespace {

/// A setting as the foremost of its problems declares it, with that one's default in its help.
Setting declared(std::string_view name) {
  std::vector<std::pair<const ProblemKind*, Setting>> all;
  for (const ProblemKind& kind : problem_kinds()) {
    const auto setting = std::ranges::find(kind.settings, name, &Setting::name);
    if (setting != kind.settings.end()) all.emplace_back(&kind, *setting);
  }
  if (all.empty()) throw Error("no problem has the setting {}", name);
  auto [kind, setting] =
      std::ranges::max(all, {}, [](const auto& one) { return one.first->precedence; });
  if (setting.type == Setting::Type::integer && setting.fallback != 0)
    setting.help +=
        fmt::format(" For a {} the default is {}.", kind->name, to_text(setting.fallback));
  return setting;
}

template <class Value>
CLI::Option* add_value_flag(CLI::App& command, Json& settings, const Setting& setting) {
  return command.add_option_function<Value>(
      flag_of(setting.name),
      [&settings, name = setting.name](const Value& value) { settings[name] = value; },
      setting.help);
}

/// For a setting that maps names to numbers: `--class-weight ball=3,robot=2`.
CLI::Option* add_pairs_flag(CLI::App& command, Json& settings, const Setting& setting) {
  const auto set = [&settings, name = setting.name](const std::vector<std::string>& entries) {
    for (const std::string& entry : entries) {
      const std::size_t sign = entry.rfind('=');
      double number = 0;
      if (sign == std::string::npos || !CLI::detail::lexical_cast(entry.substr(sign + 1), number))
        throw Misuse("{} takes a class and a number, as in ball=3, not {}", flag_of(name), entry);
      settings[name][entry.substr(0, sign)] = number;
    }
  };
  return command
      .add_option_function<std::vector<std::string>>(flag_of(setting.name), set, setting.help)
      ->type_name("NAME=NUMBER");
}

/// Such as `64000`, `64k` or `1.5MB`.
double bytes_in(const std::string& text, const std::string& setting) {
  static const std::map<std::string, double> units{
      {"", 1}, {"k", 1e3}, {"kb", 1e3}, {"m", 1e6}, {"mb", 1e6}};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const auto unit = units.find(boost::to_lower_copy(std::string(end)));
  if (end == text.c_str() || unit == units.end() || !std::isfinite(number))
    throw Misuse("{} takes bytes, such as 64000, 64k or 1.5M, not {}", flag_of(setting), text);
  return std::round(number * unit->second);
}

void add_switch(CLI::App& command, Json& settings, const Setting& setting, const Json& value) {
  command.add_flag_callback(
      flag_of(setting.name), [&settings, name = setting.name, value] { settings[name] = value; },
      setting.help);
}

}  // namespace

void add_setting_flags(CLI::App& command, Json& settings,
                       std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const Setting setting = declared(name);
    switch (setting.type) {
      case Setting::Type::integer:
        add_value_flag<std::int64_t>(command, settings, setting);
        break;
      case Setting::Type::real:
        add_value_flag<double>(command, settings, setting);
        break;
      case Setting::Type::text:
        add_value_flag<std::string>(command, settings, setting);
        break;
      case Setting::Type::choice:
        add_value_flag<std::string>(command, settings, setting)
            ->check(CLI::IsMember(setting.choices));
        break;
      case Setting::Type::flag:
        add_switch(command, settings, setting, true);
        break;
      case Setting::Type::names:
        add_value_flag<std::vector<std::string>>(command, settings, setting)
            ->delimiter(',')
            ->allow_extra_args(false);
        break;
      case Setting::Type::object:
        add_pairs_flag(command, settings, setting)->delimiter(',')->allow_extra_args(false);
        break;
    }
  }
}

void add_device_flags(CLI::App& command, Json& settings) {
  for (const char* name : {"max_ram", "max_flash"}) {
    const auto set = [&settings, name](const std::string& text) {
      settings[name] = bytes_in(text, name);
    };
    command
        .add_option_function<std::string>(
            flag_of(name), set, declared(name).help + " 200k is 200,000, and 2M is 2,000,000.")
        ->type_name("BYTES");
  }
  add_setting_flags(command, settings, {"int8"});
}

void add_data_flags(CLI::App& command, Json& settings) {
  add_setting_flags(
      command, settings,
      {"role", "ball_class", "resize", "mirror", "mirroring", "classes", "class_weights"});
  add_switch(command, settings, declared("colour"), "gray");
}

}  // namespace brood::cli
