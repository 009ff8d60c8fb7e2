// What a study has found, for the terminal and for `--json`.
#pragma once

#include "producer/report/tuning.hpp"
#include "tasks/contract/reporter.hpp"

namespace brood::producer {

/// The best individual of one role. Metrics are JSON, as each problem has its own.
struct RoleBest {
  IndividualId id = 0;
  double fitness = 0;
  Genome genome;
  Json metrics;
  Json test = nullptr;
  Json earlier_test = nullptr;  // On the test split of the study whose data was kept.
  std::string headline = {};    // Lines with the figures that matter most.
  std::string shortfall = {};   // Sentences on where something simpler is as good.
  // These two are for a trained model that was kept.
  Overview overview = {};
  Json beside_earlier = nullptr;  // As `Reporter::beside` gives it.
};

/// As `--json` and the REST API have them.
Json leaders_json(const Tally& tally);

struct StudyResult {
  Json to_json() const;

  Tally tally;
  fs::path folder;
  std::optional<std::string> caveat;
  bool is_noisy = false;  // The result is then `recommended`, and not the best trial.
  /// In the order of the study's roles, by their names. Empty for a role without a success.
  std::vector<std::pair<std::string, std::optional<RoleBest>>> roles = {};
  Json cascade = nullptr;  // As `Reporter::cascade` gives it.
  std::optional<Recommendation> recommended = {};
  std::optional<std::vector<FrontTrial>> front = {};
};

}  // namespace brood::producer
