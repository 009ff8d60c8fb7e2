// What the slots of a machine must have and run, to serve a study by themselves.
#pragma once

#include "producer/study/formats/task_format.hpp"
#include "tasks/contract/families/convolutional.hpp"

namespace brood::producer {

struct SlotNeeds {
  static SlotNeeds of(const Definition& definition) {
    SlotNeeds needs{.types = task_types_of(definition)};
    const Roles roles = definition.make_roles();
    const Problem& problem = *roles.main().problem;
    if (const auto* trained = problem.as<TrainedProblem>()) needs.cores = trained->cores();
    const auto limit = latency_limit_of(problem);
    if (limit && limit->task_type != definition.problem_kind().timing_type) {
      needs.type_for_robot = limit->task_type;
      std::erase(needs.types, limit->task_type);
    }
    return needs;
  }

  std::vector<std::string> types;
  int cores = 1;  // Of one slot.
  /// A type of timing that only the machine which the user has named may run.
  std::optional<std::string> type_for_robot = {};
};

}  // namespace brood::producer
