// All that a `Study` needs to begin or to resume. `open/open.hpp` makes one from a user's request.
#pragma once

#include "producer/search/search.hpp"
#include "producer/store/pending_folder.hpp"

namespace brood::producer {

struct OpenedStudy {
  const StudyFolder& folder() const { return pending->folder(); }

  std::unique_ptr<PendingFolder> pending;  // Also keeps other producers out.
  bool is_new = true;
  Definition definition = {};
  StopConditions stop = {};
  double timeout_minutes = 0;
  bool is_by_hand = false;
  bool accepts_programs = false;              // Results may come from a further program.
  std::vector<GivenTrial> given_trials = {};  // Within the problem's ranges.
  Beginning beginning = {};                   // Its genomes are within the problem's limits.
};

/// Throws a `SettingError` for a target that the study would read in the wrong sign, or cannot
/// read.
void require_fitting_target(const StopConditions& stop, const Definition& definition);

/// Throws `Misuse` if the study has results, and none is from `program`.
void require_known_program(const Tally& tally, const std::string& program);

}  // namespace brood::producer
