#include "producer/study/formats/formats.hpp"

namespace brood::producer {
namespace {

class TimedFormat : public TaskFormat {
 public:
  TimedFormat(const Roles& roles, LatencyLimit limit, std::unique_ptr<TaskFormat> training)
      : roles_(roles), limit_(std::move(limit)), training_(std::move(training)) {}

  wire::TaskSpec encode(const Batch& batch, const KeepRule& keep) override {
    if (is_timed(batch)) return training_->encode(batch, keep);
    const Genome& genome = batch.candidates.front().genome.tree();
    return {.type = limit_.task_type, .payload = to_text(problem_of(batch).timing_payload(genome))};
  }

  /// Notes the candidate's time or, if that is over the limit, shrinks the candidate to be timed
  /// again. Either way the batch goes out again.
  BatchResult decode(Batch& batch, const wire::TaskStatus& done) override {
    if (is_timed(batch)) return training_->decode(batch, done);
    Candidate& candidate = batch.candidates.front();
    const auto latency = number_among(Json::parse(done.outcome, nullptr, false), "latency_ms");
    if (!latency || *latency <= 0)
      return failed(fmt::format("its timing gave {:.200}, with no latency_ms", done.outcome));
    if (*latency <= limit_.milliseconds || candidate.is_trained) {
      candidate.latency_ms = latency;
      return {};
    }
    auto smaller =
        problem_of(batch).shrink(candidate.genome.tree(), 0.8 * limit_.milliseconds / *latency);
    if (!smaller) {
      return failed(
          fmt::format("even at its smallest it takes {:.3g} ms, over the limit of {} ms, so it "
                      "was not trained",
                      *latency, limit_.milliseconds));
    }
    candidate.genome = LazyGenome(std::move(*smaller));
    return {};
  }

  BatchResult failure(const Batch& batch, const wire::TaskStatus& ended) const override {
    return is_timed(batch) ? training_->failure(batch, ended)
                           : failed("its timing failed: " + ended.outcome);
  }

  /// While one candidate is being timed elsewhere, its slot needs another to train.
  int tasks_per_slot() const override { return 2; }

 private:
  static bool is_timed(const Batch& batch) {
    return batch.candidates.front().latency_ms.has_value();
  }
  static BatchResult failed(std::string error) {
    return {.outcomes = {Outcome::failure(std::move(error))}};
  }
  const ConvolutionalProblem& problem_of(const Batch& batch) const {
    return *roles_.at(batch.role()).problem->as<ConvolutionalProblem>();
  }

  const Roles& roles_;
  LatencyLimit limit_;
  std::unique_ptr<TaskFormat> training_;
};

}  // namespace

std::unique_ptr<TaskFormat> timed_format(const FormatContext& study, LatencyLimit limit,
                                         std::unique_ptr<TaskFormat> training) {
  return std::make_unique<TimedFormat>(study.roles, std::move(limit), std::move(training));
}

}  // namespace brood::producer
