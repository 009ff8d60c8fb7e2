#include "producer/study/formats/episodes.hpp"

#include "common/log.hpp"
#include "producer/study/formats/formats.hpp"

namespace brood::producer {
namespace {

EpisodesResult read_episodes(const wire::TaskStatus& done, std::size_t count) {
  auto result = parse_json(done.outcome, "the result").get<EpisodesResult>();
  if (result.outcomes.size() != count)
    throw Error("it has {} outcomes for {} candidates", result.outcomes.size(), count);
  return result;
}

class EpisodesFormat : public TaskFormat {
 public:
  EpisodesFormat(const FormatContext& study, const Contest& contest)
      : study_(study), contest_(contest) {}

  wire::TaskSpec encode(const Batch& batch, const KeepRule&) override {
    std::vector<EpisodesPayload::Entry> entries;
    entries.reserve(batch.candidates.size());
    for (const Candidate& candidate : batch.candidates)
      entries.push_back(contest_.episodes_for(candidate));
    return encode_episodes(std::move(entries), study_.definition, *study_.roles.main().problem);
  }

  BatchResult decode(Batch& batch, const wire::TaskStatus& done) override {
    auto [outcomes, seconds] = read_episodes(done, batch.candidates.size());
    BatchResult result{
        .seconds = seconds, .program = program_behind(done), .episodes = std::move(outcomes)};
    for (const Episodes& episodes : result.episodes) result.outcomes.push_back(episodes.outcome());
    return result;
  }

 private:
  FormatContext study_;
  const Contest& contest_;
};

}  // namespace

wire::TaskSpec encode_episodes(std::vector<EpisodesPayload::Entry> entries,
                               const Definition& definition, const Problem& problem) {
  // A simulator that hangs costs its whole timeout at each attempt.
  return {.type = problem.as<SimulatedProblem>()->task_type(),
          .payload = to_text(EpisodesPayload{.settings = definition.problem.settings,
                                             .survey = definition.data_summary.at(survey_key),
                                             .entries = std::move(entries)}),
          .max_attempts = 2};
}

Json decode_test(const wire::TaskStatus& ended) try {
  if (ended.state != wire::State::done) throw Error("{}", ended.outcome);
  const Outcome outcome = read_episodes(ended, 1).outcomes.front().outcome();
  if (!outcome.fitness) throw Error("{}", outcome.error);
  return outcome.metrics;
} catch (const std::exception& error) {
  log::warn("there are no test figures: {}", error.what());
  return nullptr;
}

std::unique_ptr<TaskFormat> episodes_format(const FormatContext& study, const Contest& contest) {
  return std::make_unique<EpisodesFormat>(study, contest);
}

}  // namespace brood::producer
