#include "producer/store/definition.hpp"

#include "tasks/contract/interfaces/search.hpp"

namespace brood::producer {
namespace {

void add_defaults(Json& settings, const Declaration& declaration) {
  for (const Setting& setting : declaration) settings.emplace(setting.name, setting.fallback);
}

}  // namespace

Definition Definition::from(const Json& json) {
  Definition definition{.problem = Choice::from(json.at("problem"), "problem"),
                        .algorithm = Choice::from(json.at("algorithm"), "algorithm"),
                        .seed = json.at("seed"),
                        .training_hash = json.at("training_hash"),
                        .test_hash = json.at("test_hash"),
                        .earlier_test_hash = json.value("earlier_test_hash", ""),
                        .fingerprint_hash = json.value("fingerprint_hash", ""),
                        .training_shards = json.value("training_shards", Json::array()),
                        .test_shards = json.value("test_shards", Json::array()),
                        .data_summary = json.at("data_summary")};
  add_defaults(definition.problem.settings, definition.problem_kind().settings);
  add_defaults(definition.algorithm.settings, definition.algorithm_kind().settings);
  return definition;
}

Json Definition::to_json() const {
  return {{"problem", problem.to_json()},
          {"algorithm", algorithm.to_json()},
          {"seed", seed},
          {"training_hash", training_hash},
          {"test_hash", test_hash},
          {"earlier_test_hash", earlier_test_hash},
          {"fingerprint_hash", fingerprint_hash},
          {"training_shards", training_shards},
          {"test_shards", test_shards},
          {"data_summary", data_summary}};
}

const ProblemKind& Definition::problem_kind() const {
  return find_kind(problem_kinds(), problem.name, "problem");
}

const AlgorithmKind& Definition::algorithm_kind() const {
  return find_kind(algorithm_kinds(), algorithm.name, "algorithm");
}

std::string Definition::task_type() const {
  const Roles roles = make_roles();
  const auto* program = roles.main().problem->as<RunsProgram>();
  return program != nullptr ? program->task_type() : problem.name;
}

}  // namespace brood::producer
