#include "producer/lab/offers.hpp"

#include "producer/algorithms/algorithm.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::producer {
namespace {

/// The limit on a network's cost, or else the setting that the problem declares first.
Json main_setting_of(const ProblemKind& kind) {
  if (kind.timing_type) return kind.search_settings.front();
  return kind.settings.empty() ? Json() : Json(kind.settings.front().name);
}

bool can_search(const AlgorithmKind& algorithm, const Roles& roles) try {
  algorithm.make(resolve(algorithm.settings, Json::object()), roles);
  return true;
} catch (const Misuse&) {
  return false;
}

/// A problem cannot be made without its data, so its declaration has to tell.
bool suits_declaration(const AlgorithmKind& algorithm, const ProblemKind& kind,
                       const Json& settings) {
  using enum AlgorithmKind::Takes;
  if (algorithm.takes == any) return true;
  if (kind.roles != nullptr && kind.roles(settings).size() > 1) return false;
  if (algorithm.takes == decisions) return kind.timing_type.has_value();
  const AlgorithmKind& usual = find_kind(algorithm_kinds(), kind.algorithm(settings), "algorithm");
  return &algorithm == &usual || (algorithm.takes == vectors && usual.takes == vectors);
}

}  // namespace

Json describe_kinds() {
  Json all{{"problems", Json::array()}, {"algorithms", Json::array()}};
  for (const ProblemKind& kind : problem_kinds()) {
    all["problems"].push_back({{"name", kind.name},
                               {"help", kind.help},
                               {"settings", schema_of(kind.settings)},
                               {"main_setting", main_setting_of(kind)},
                               {"takes_data", kind.load_data != nullptr},
                               {"takes_unlabelled", kind.unlabelled.add != nullptr}});
  }
  for (const AlgorithmKind& kind : algorithm_kinds())
    all["algorithms"].push_back(
        {{"name", kind.name}, {"help", kind.help}, {"settings", schema_of(kind.settings)}});
  return all;
}

Json describe_fitting_algorithms(const Choice& problem) {
  const ProblemKind& kind = find_kind(problem_kinds(), problem.name, "problem");
  const Json settings = resolve(kind.settings, problem.settings);
  std::optional<Roles> roles;
  if (kind.load_data == nullptr) roles.emplace(kind, settings, Json::object());
  Json names = Json::array();
  for (const AlgorithmKind& algorithm : algorithm_kinds()) {
    if (roles ? can_search(algorithm, *roles) : suits_declaration(algorithm, kind, settings))
      names.push_back(algorithm.name);
  }
  return {{"algorithms", names},
          {"usual", kind.algorithm(settings)},
          {"takes_trials", roles && roles->main().problem->as<TunableProblem>() != nullptr}};
}

}  // namespace brood::producer
