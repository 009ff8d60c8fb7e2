// The networks that a study of a surveyed simulator has.
#pragma once

#include "tasks/control/controller/survey.hpp"

namespace brood::controller {

/// A study's genomes mean nothing under another wiring, so this rule is part of its format.
control::Wiring wiring_for(const Json& settings, const Survey& survey);

}  // namespace brood::controller
