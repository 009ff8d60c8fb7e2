#include "cli/setting_flags.hpp"

#include <fmt/ranges.h>

#include "tasks/contract/problem.hpp"

namespace brood::cli {
namespace {

/// A setting as the first problem declares it, with the help and default of each problem.
Setting declared(std::string_view name) {
  std::optional<Setting> first;
  std::map<std::string, std::vector<std::string>> problems_by_help;
  for (const ProblemKind& kind : problem_kinds()) {
    const auto setting = std::ranges::find(kind.settings, name, &Setting::name);
    if (setting == kind.settings.end()) continue;
    if (!first) first = *setting;
    const bool has_default = setting->type == Setting::Type::integer && setting->fallback != 0;
    problems_by_help[setting->help +
                     (has_default ? fmt::format(" The default is {}.", to_text(setting->fallback))
                                  : "")]
        .push_back(kind.name);
  }
  if (!first) throw Error("no problem has the setting {}", name);
  std::vector<std::string> lines;
  lines.reserve(problems_by_help.size());
  for (const auto& [help, problems] : problems_by_help)
    lines.push_back(fmt::format("{}: {}", fmt::join(problems, ", "), help));
  first->help = fmt::to_string(fmt::join(lines, "\n"));
  return *first;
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

void add_data_flags(CLI::App& command, Json& settings) {
  add_setting_flags(
      command, settings,
      {"role", "ball_class", "resize", "mirror", "mirroring", "classes", "class_weights"});
  add_switch(command, settings, declared("colour"), "gray");
}

}  // namespace brood::cli
