// The evaluator's side of the protocol in docs/evaluators.md, for the problems built into brood.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>

#include "tasks/contract/model_use.hpp"
#include "tasks/contract/problem.hpp"
#include "tasks/contract/round_task.hpp"

namespace brood {

namespace control {
struct TeamsPayload;
}

/// What the candidates of one task share.
struct Assignment {
  /// Leaves a blob for the worker to upload, and gives its hash.
  std::string attach(std::string_view bytes);

  Json settings;
  std::filesystem::path data;  // The file of `Data::training`.
  KeepRule keep;
  std::optional<double> latency_ms;  // If the task's one candidate was timed.
  std::filesystem::path outbox;
  std::filesystem::path shards = {};  // The folder with the training shards, by their hashes.
  /// The file of the model whose weights the task's one candidate starts from.
  std::optional<std::filesystem::path> start = {};
  bool is_trained = false;  // `start` is the candidate's own model, and is only to be validated.
  bool teaches = false;     // The model also labels the data's unlabelled images.
  std::vector<std::string> attached = {};
};

struct Evaluation {
  /// For a study's candidate. A failure that is the genome's fault is an outcome; anything thrown
  /// fails the attempt, and the task is tried again.
  std::function<Outcome(const Json& genome, std::uint64_t seed, Assignment&)> candidate = {};
  /// For one round of a training. The checkpoint is in the assignment's `shards`.
  std::function<RoundResult(const RoundPayload&, Assignment&)> round = {};
  /// For any other payload, as DiTEF's producers and users' scripts send.
  std::function<Json(const Json& payload)> plain = {};
  /// Gives `OutcomeColumns` and `seconds`. The pedigree's blob is in the folder `blobs`.
  std::function<Json(const control::TeamsPayload&, const std::filesystem::path& blobs)> teams = {};
  /// For a `ConvolutionalProblem::timing_payload`.
  Json (*timing)(const Json& payload) = nullptr;
  /// Throws if it cannot work on this machine.
  std::function<void()> self_test = {};
  /// For `brood train`.
  std::function<Findings(const Json& genome, const TrainRequest&)> train = {};
};
/// By task type. What follows a colon in a type only chooses the workers, as in `latency:nao`.
using Evaluations = std::map<std::string, Evaluation, std::less<>>;

/// Under each task type of the problem.
void add_evaluation(Evaluations& all, const ProblemKind& kind, const Evaluation& evaluation);

/// Answers each line of `in` with one on `out`, until `in` ends.
void serve(const Evaluations& evaluations, std::istream& in, std::ostream& out);

}  // namespace brood
