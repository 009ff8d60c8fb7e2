// Reads trials from a CSV file, with a column for each parameter and each metric.
#pragma once

#include "tasks/command/judge.hpp"
#include "tasks/command/parameter.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::command {

/// Their genomes have only the parameters that the file gives, and are not checked against the
/// ranges. A row without a result is to be tried.
std::vector<GivenTrial> read_trials_file(const std::filesystem::path& file,
                                         const std::vector<Parameter>& parameters,
                                         const Judge& judge);

}  // namespace brood::command
