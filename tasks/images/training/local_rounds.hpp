// Trains one network in rounds on this machine, with a thread for each replica: `brood train`.
#pragma once

#include "tasks/images/training/trainer.hpp"

namespace brood::images {

struct LocalRounds {
  int replicas = 1;
  // The budget, as totals over all resumes. Without seconds, a run repeats exactly.
  std::optional<int> epochs = {};
  std::optional<double> seconds = {};
  /// The training goes on from this file if it exists, and removes the file when the budget is
  /// spent.
  fs::path checkpoint;
};

/// At a request on `Training::stop`, saves the checkpoint and gives the model so far.
Trained train_in_rounds(const ImageGenome& genome, const ImageSet& train,
                        const ImageSet& validation, const Training& training,
                        const LocalRounds& rounds);

}  // namespace brood::images
