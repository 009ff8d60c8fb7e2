// Turns a request into a study's folder: a new one, or one that holds the same study already.
#pragma once

#include "producer/open/request.hpp"
#include "producer/study/opened_study.hpp"

namespace brood::producer {

/// The problem, with all its settings, of a new study that starts from no other.
Choice problem_of(const StudyRequest& request);

/// Throws `Misuse` for what is wrong with a new study, as far as that shows without its data.
void check_new_study(const StudyRequest& request);

/// Nothing new stays on disk unless a `Study` is made of the result. Throws `Misuse` if the folder
/// holds another study, and `Error` if it is damaged or another producer has it.
OpenedStudy open_study(const StudyRequest& request);

}  // namespace brood::producer
