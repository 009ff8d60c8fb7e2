#include "producer/open/problem_choice.hpp"

#include <fmt/ranges.h>

#include "common/files.hpp"

namespace brood::producer {
namespace {

std::vector<const ProblemKind*> by_precedence() {
  std::vector<const ProblemKind*> kinds;
  for (const ProblemKind& kind : problem_kinds()) {
    if (kind.audit != nullptr) kinds.push_back(&kind);
  }
  std::ranges::stable_sort(kinds, std::greater(), &ProblemKind::precedence);
  return kinds;
}

bool has_setting(const ProblemKind& kind, const std::string& name) {
  return std::ranges::count(kind.settings, name, &Setting::name) > 0;
}

bool can_read(const ProblemKind& kind, const fs::path& data) try {
  if (kind.recognises == nullptr || !kind.recognises(data))
    require_readable(kind, Json::object(), data);
  return true;
} catch (const Error& error) {
  const std::string_view cause = error.what();
  return std::ranges::any_of(kind.settings, [&](const Setting& setting) {
    return cause.find(flag_of(setting.name)) != std::string_view::npos;
  });
}

}  // namespace

const ProblemKind& choose_problem(const fs::path& data, const Json& settings) {
  const std::vector<const ProblemKind*> kinds = by_precedence();
  for (const ProblemKind* kind : kinds) {
    for (const std::string& name : kind->choosing_settings) {
      if (settings.contains(name)) return *kind;
    }
  }
  for (const ProblemKind* kind : kinds) {
    if (kind->recognises != nullptr && kind->recognises(data)) return *kind;
  }
  std::string causes;
  for (const ProblemKind* kind : kinds) {
    Json own = Json::object();
    for (const auto& [name, value] : settings.items()) {
      if (has_setting(*kind, name)) own[name] = value;
    }
    try {
      require_readable(*kind, own, data);
      return *kind;
    } catch (const Error& error) {
      causes += fmt::format("\n{}: {}", kind->name, error.what());
    }
  }
  const std::string message = fmt::format(
      "no problem can read {} with its usual settings; name one with --problem, or in a study "
      "file.{}",
      data.string(), causes);
  // A table needs settings that only a study file gives.
  if (fs::is_regular_file(data)) throw Misuse("{}", message);
  throw Error("{}", message);
}

std::vector<std::string> problems_that_fit(const fs::path& data) {
  std::vector<std::string> names;
  for (const ProblemKind* kind : by_precedence()) {
    if (can_read(*kind, data)) names.push_back(kind->name);
  }
  return names;
}

std::string describe_choice(const ProblemKind& kind) {
  return fmt::format("problem: {}, chosen by the data; --problem names another. {}", kind.name,
                     kind.help);
}

void require_applicable(const Json& setting_flags, const ProblemKind& kind) {
  for (const auto& [name, value] : setting_flags.items()) {
    if (has_setting(kind, name)) continue;
    std::vector<std::string> owners;
    for (const ProblemKind& other : problem_kinds()) {
      if (has_setting(other, name)) owners.push_back(other.name);
    }
    throw Misuse("{} does not apply to the problem {}; it is for {}", flag_of(name), kind.name,
                 fmt::join(owners, " and "));
  }
}

}  // namespace brood::producer
