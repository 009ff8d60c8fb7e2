#include "producer/study/formats/formats.hpp"
#include "tasks/contract/coevolution/outcome_columns.hpp"
#include "tasks/contract/coevolution/teams_payload.hpp"

namespace brood::producer {
namespace {

class TeamsFormat : public TaskFormat {
 public:
  TeamsFormat(const FormatContext& study, const Coevolution& algorithm,
              std::unique_ptr<TaskFormat> others)
      : study_(study), algorithm_(algorithm), others_(std::move(others)) {}

  wire::TaskSpec encode(const Batch& batch, const KeepRule& keep) override {
    const Candidate& first = batch.candidates.front();
    if (!is_in_pedigree(first)) return others_->encode(batch, keep);
    const control::Pedigree& pedigree = *algorithm_.pedigree();
    const std::string text = pedigree.text();
    save();
    if (first.ticket == pedigree.first_ticket())
      study_.writer.note_pedigree(batch.first_id - (first.ticket - pedigree.start().first_ticket),
                                  text);
    const control::TeamsPayload payload{.settings = study_.roles.main().settings,
                                        .first_ticket = first.ticket,
                                        .count = static_cast<int>(batch.candidates.size()),
                                        .pedigree_text = text};
    wire::TaskSpec task{.type = study_.definition.problem.name, .payload = payload.text()};
    if (!pedigree.blob().empty()) task.blobs.push_back(pedigree.start().pools);
    return task;
  }

  BatchResult decode(Batch& batch, const wire::TaskStatus& done) override {
    // A user's evaluator gets the teams as candidates, and answers accordingly.
    if (raw_json::Object(done.outcome).find("outcomes")) return others_->decode(batch, done);
    const Json given = parse_json(done.outcome, "the result");
    const auto columns = control::OutcomeColumns::from(given);
    if (columns.fitness.size() != batch.candidates.size())
      throw Error("it has {} outcomes for {} teams", columns.fitness.size(),
                  batch.candidates.size());
    BatchResult result{.seconds = given.at("seconds").get<double>(), .columns = done.outcome};
    result.outcomes.reserve(columns.fitness.size());
    for (std::size_t i = 0; i < columns.fitness.size(); ++i) {
      const double fitness = columns.fitness[i];
      if (std::isfinite(fitness) && fitness <= best_fitness_) {
        result.outcomes.push_back({.fitness = fitness, .metrics = nullptr, .is_in_columns = true});
        continue;
      }
      // Failures and records are stored whole, as pages show them often.
      Outcome& outcome = result.outcomes.emplace_back(columns.at(i));
      if (!outcome.fitness) continue;
      best_fitness_ = fitness;
      const control::Team team = algorithm_.pedigree()->team(batch.candidates[i].ticket);
      outcome.genome_text = to_text(team.to_genome());
    }
    return result;
  }

  void save() override {
    const control::Pedigree* pedigree = algorithm_.pedigree();
    if (pedigree == nullptr || pedigree->blob().empty() || pedigree->start().pools == stored_pools_)
      return;
    fs::create_directories(study_.folder.pools());
    write_file(study_.folder.pools() / pedigree->start().pools, pedigree->blob());
    stored_pools_ = pedigree->start().pools;
  }

 private:
  /// ESP's lesions are whole genomes, as are the teams of a contest, and those that were out in a
  /// study before format 4.
  bool is_in_pedigree(const Candidate& candidate) const {
    return candidate.origin == Origin::assembled && !study_.contest &&
           candidate.ticket >= algorithm_.pedigree()->first_ticket();
  }

  FormatContext study_;
  const Coevolution& algorithm_;
  std::unique_ptr<TaskFormat> others_;
  std::string stored_pools_;         // The hash of the last that were stored.
  double best_fitness_ = -HUGE_VAL;  // Since this process began.
};

}  // namespace

std::unique_ptr<TaskFormat> teams_format(const FormatContext& study, const Coevolution& algorithm,
                                         std::unique_ptr<TaskFormat> others) {
  return std::make_unique<TeamsFormat>(study, algorithm, std::move(others));
}

}  // namespace brood::producer
