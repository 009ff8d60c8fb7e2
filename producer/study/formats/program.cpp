#include "producer/study/formats/formats.hpp"

namespace brood::producer {
namespace {

class ProgramFormat : public TaskFormat {
 public:
  ProgramFormat(const Definition& definition, const TunableProblem& problem)
      : definition_(definition), problem_(problem) {}

  wire::TaskSpec encode(const Batch& batch, const KeepRule&) override {
    return {.type = problem_.task_type(),
            .payload = fmt::format(R"({{"parameters":{},"seed":{}}})",
                                   batch.candidates.front().genome.text(),
                                   definition_.evaluation_seed(batch.first_id)),
            .may_fail = problem_.is_noisy()};
  }

  BatchResult decode(Batch&, const wire::TaskStatus& done) override {
    BatchResult result{.outcomes = {problem_.outcome_of(done.outcome)}};
    // A program that has only ever answered nonsense may be replaced without a confirmation.
    if (!result.outcomes[0].metrics.empty()) result.program = program_behind(done);
    return result;
  }

 private:
  const Definition& definition_;
  const TunableProblem& problem_;
};

}  // namespace

std::unique_ptr<TaskFormat> program_format(const FormatContext& study,
                                           const TunableProblem& problem) {
  return std::make_unique<ProgramFormat>(study.definition, problem);
}

}  // namespace brood::producer
