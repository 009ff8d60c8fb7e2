// Starts the ranks of a training through mpiexec, and is what each of them runs.
#pragma once

#include "nn/training/ranks/training.hpp"

namespace brood::nn::ranks {

struct Placement {
  int ranks = 1;
  /// As mpiexec's `-hosts` takes them, with this machine first. Empty for this machine alone.
  std::string hosts = {};
};

/// One rank trains in this process.
Trained launch(const Job& job, const Splits& data, const Placement& placement);

/// `folder` has the job and its data, and gets the result. Only rank 0 needs to see it.
void run_rank(const fs::path& folder);

}  // namespace brood::nn::ranks
