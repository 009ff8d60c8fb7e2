// What a search with `int8` does otherwise: it ends trainings with rounded weights, and judges the
// integer model.
#pragma once

#include "tasks/images/training/trainer.hpp"

namespace brood::images {

/// Whether an epoch or a round has rounded weights, by the share of the genome's learning rate that
/// is left at its end.
inline bool is_late(double share_of_rate) { return share_of_rate < 0.25; }

/// Replaces the metrics and the quality with those of the model in int8. The model and its outputs
/// stay in floats, from which an export makes the same integers again.
void judge_in_int8(Trained& trained, const ImageGenome& genome, const Head& head,
                   const ImageSet& train, const ImageSet& validation);

}  // namespace brood::images
