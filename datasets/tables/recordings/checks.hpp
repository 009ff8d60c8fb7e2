// What would make the figures of recordings untrue, although each file can be read.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"

namespace brood::datasets {

/// Gives a sentence for each reason to stop: files of other rates or units, and likely codes for no
/// reading while `missing` is not set. Lesser doubts become remarks.
Names check_recordings(Recordings& recordings, const RecordingFormat& format);

/// Leaves out the inputs that are mostly missing, or constant in training, as they teach nothing.
/// Then makes the splits that a study has.
void prepare_for_training(Recordings& recordings, const RecordingsQuery& query);

}  // namespace brood::datasets
