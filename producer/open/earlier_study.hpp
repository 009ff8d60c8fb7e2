// What a new study takes over from an earlier one, which stays as it is.
#pragma once

#include "producer/open/network_source.hpp"
#include "producer/open/open.hpp"

namespace brood::producer {

/// Gives the new study a copy of the earlier one's data.
void copy_data(StudyReader& earlier, OpenedStudy& study);

/// Has the new study begin with the earlier one's best genomes and weights, and adds a note that
/// says what it could take. Throws `Misuse` if there is nothing.
void inherit_best(StudyReader& earlier, const Roles& roles, OpenedStudy& study);

/// The same for the one network of an exported file or of a genome's file.
void inherit_network(const NetworkSource& source, const Roles& roles, OpenedStudy& study);

/// Gives the new study all of the earlier one's trials that lie in its ranges, and a note on that.
void inherit_trials(StudyReader& earlier, const TunableProblem& problem, OpenedStudy& study);
/// The same for the trials from any `source`. It gives the note.
std::string admit_trials(std::vector<GivenTrial> trials, const std::string& source,
                         const TunableProblem& problem, OpenedStudy& study);

}  // namespace brood::producer
