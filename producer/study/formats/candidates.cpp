#include "producer/study/formats/formats.hpp"
#include "tasks/contract/candidates_task.hpp"
#include "tasks/contract/families/graph.hpp"

namespace brood::producer {
namespace {

class CandidatesFormat : public TaskFormat {
 public:
  explicit CandidatesFormat(const FormatContext& study) : study_(study) {}

  wire::TaskSpec encode(const Batch& batch, const KeepRule& keep) override {
    const Definition& definition = study_.definition;
    const Roles::Entry& role = study_.roles.at(batch.role());
    const Candidate& first = batch.candidates.front();
    CandidatesPayload payload{.settings = role.settings,
                              .data = first.taught_data.value_or(definition.training_hash),
                              .keep = keep,
                              .latency_ms = first.latency_ms,
                              .start = first.start,
                              .is_trained = first.is_trained,
                              .teaches = first.teaches};
    for (IndividualId id = batch.first_id; const Candidate& candidate : batch.candidates)
      payload.candidates.push_back({definition.evaluation_seed(id++), candidate.genome.text()});

    wire::TaskSpec task{.type = definition.problem.name,
                        .payload = payload.text(),
                        .blobs = definition.training_blobs()};
    if (first.start) task.blobs.push_back(*first.start);
    if (first.taught_data) task.blobs.push_back(*first.taught_data);
    const auto* trained = role.problem->as<TrainedProblem>();
    if (trained != nullptr && trained->cores() > 1) task.needs.cores = trained->cores();
    return task;
  }

  BatchResult decode(Batch& batch, const wire::TaskStatus& done) override {
    auto [outcomes, seconds] = CandidatesResult::read(done.outcome);
    if (outcomes.size() != batch.candidates.size())
      throw Error("it has {} outcomes for {} candidates", outcomes.size(), batch.candidates.size());
    const auto* graphs = study_.roles.main().problem->as<GraphProblem>();
    for (Outcome& outcome : outcomes) {
      if (graphs == nullptr) {
        outcome.genome_text.reset();
      } else if (outcome.fitness || outcome.genome_text) {
        graphs->check_rewritten(outcome.genome_text.value_or("null"));
      }
    }
    return {.outcomes = std::move(outcomes), .seconds = seconds};
  }

 private:
  FormatContext study_;
};

}  // namespace

std::unique_ptr<TaskFormat> candidates_format(const FormatContext& study) {
  return std::make_unique<CandidatesFormat>(study);
}

}  // namespace brood::producer
