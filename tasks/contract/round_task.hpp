// The payload and the result of a task that runs one round of a training. docs/evaluators.md
// describes them.
#pragma once

#include "common/raw_json.hpp"
#include "nn/rounds/checkpoint.hpp"
#include "tasks/contract/problem.hpp"

namespace brood {

struct RoundPayload {
  static bool is_one(const raw_json::Object& in) { return in.find("round").has_value(); }
  static RoundPayload from(const Json& json);
  Json to_json() const;

  Json settings;     // The problem's, for one role.
  std::string data;  // The hash of the training data.
  Genome genome;
  std::string checkpoint;  // The hash of the checkpoint to start from.
  nn::RoundPlan plan;
};

struct RoundResult {
  /// Throws for a result that makes no sense, and for one that says that the training diverged.
  static RoundResult from(const Json& json);
  Json to_json() const;

  std::string change = {};  // The hash of a checkpoint that holds what the round has changed.
  std::int64_t samples = 0;
  double loss = 0;  // The mean.
  /// Why the training cannot go on, in place of all the above.
  std::optional<std::string> error = {};
};

}  // namespace brood
