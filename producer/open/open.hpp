// Turns a request into a study's folder: a new one, or one that holds the same study already.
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
  std::vector<GivenTrial> given_trials = {};  // Within the problem's ranges.
  Beginning beginning = {};                   // Its genomes are within the problem's limits.
};

/// Throws `Misuse` for what is wrong with a new study, as far as that shows without its data.
void check_new_study(const StudyRequest& request);

/// Nothing new stays on disk unless a `Study` is made of the result. Throws `Misuse` if the folder
/// holds another study, and `Error` if it is damaged or another producer has it.
OpenedStudy open_study(const StudyRequest& request);

}  // namespace brood::producer
