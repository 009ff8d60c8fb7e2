// What a report on a trained model opens with: how good it is, what it costs, and what to try next.
#pragma once

#include "producer/report/study_result.hpp"

namespace brood::producer {

std::string describe_trained_model(const RoleBest& model, const Roles::Entry& role,
                                   StudyReader& reader);

}  // namespace brood::producer
