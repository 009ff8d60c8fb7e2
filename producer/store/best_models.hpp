// Each role's best fitness and kept models, and the files of those models.
#pragma once

#include "producer/store/model_store.hpp"
#include "producer/store/reader.hpp"
#include "producer/store/writer.hpp"

namespace brood::producer {

/// Puts a blob into a file. False if the blob is gone.
using Fetch = std::function<bool(const std::string& hash, const fs::path& file)>;

class BestModels {
 public:
  BestModels(StudyFolder folder, const Roles& roles);
  void resume(StudyReader& reader);

  KeepRule keep_rule(const Batch& batch) const;
  /// Downloads the models that are wanted, and takes the files of the others off their outcomes.
  void fetch_models(const Batch& batch, std::vector<Outcome>& outcomes, const Fetch& fetch) const;

  /// Notes an individual's outcome, here and in `writer`. True if it is its role's best so far.
  bool add(IndividualId id, const Candidate& candidate, const Outcome& outcome,
           StudyWriter& writer);
  /// Removes the files of the models that were discarded, which must be committed by now.
  void remove_discarded();

 private:
  struct Standing {
    ModelStore models;
    double best_fitness = -HUGE_VAL;
  };

  bool is_kept(IndividualId id) const;
  void remove_stray_models() const;

  StudyFolder folder_;
  std::map<std::string, Standing> by_role_;
  std::vector<IndividualId> discarded_;
};

}  // namespace brood::producer
