// Each role's best fitness and kept models, and the files of those models.
#pragma once

#include "producer/store/model_store.hpp"
#include "producer/store/reader.hpp"
#include "producer/store/writer.hpp"

namespace brood::producer {

/// Puts a blob into a file. False if the blob is gone.
using Fetch = std::function<bool(const std::string& hash, const fs::path& file)>;

/// Downloads the models that `rule` wants, and takes the files of the others off their outcomes.
void fetch_models(const StudyFolder& folder, IndividualId first_id, std::vector<Outcome>& outcomes,
                  const KeepRule& rule, const Fetch& fetch);

class BestModels {
 public:
  BestModels(StudyFolder folder, const Roles& roles);
  void resume(StudyReader& reader);

  KeepRule keep_rule(const std::string& role) const { return by_role_.at(role).models.rule(); }
  /// Notes an individual's outcome, here and in `writer`. True if it is its role's best so far.
  bool add(IndividualId id, const std::string& role, const Outcome& outcome, StudyWriter& writer);
  /// Removes the files of the models that were discarded, which must be committed by now.
  void remove_discarded();

 private:
  struct OfRole {
    ModelStore models;
    double best_fitness = -HUGE_VAL;
  };

  bool is_kept(IndividualId id) const;
  void remove_stray_models() const;

  StudyFolder folder_;
  std::map<std::string, OfRole> by_role_;
  std::vector<IndividualId> discarded_;
};

}  // namespace brood::producer
