// What makes a study the one that it is.
#pragma once

#include "producer/algorithms/algorithm.hpp"
#include "producer/open/request.hpp"

namespace brood::producer {

/// Its settings are complete.
struct Definition {
  /// Settings that are newer than the study get their defaults.
  static Definition from(const Json& json);
  Json to_json() const;

  const ProblemKind& problem_kind() const;
  const AlgorithmKind& algorithm_kind() const;
  Roles make_roles() const { return {problem_kind(), problem.settings, data_summary}; }
  std::string task_type() const;

  Choice problem = {};
  Choice algorithm = {};
  std::uint64_t seed = 0;
  // The hashes of the files of its data. Those that it does not have are empty.
  std::string training_hash = {};
  std::string test_hash = {};
  std::string earlier_test_hash = {};
  std::string fingerprint_hash = {};  // Studies of format 1 have none.
  std::vector<std::string> training_shards = {};
  std::vector<std::string> test_shards = {};
  Json data_summary = {{"notes", Json::array()}};
};

}  // namespace brood::producer
