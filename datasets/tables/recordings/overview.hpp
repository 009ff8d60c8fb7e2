// What `brood data` tells of recordings beside their splits: the columns, the rate and the gaps.
#pragma once

#include "datasets/tables/recordings/checks.hpp"

namespace brood::datasets {

/// Of recordings as they were read. It splits them as a study would.
Audit audit_recordings(Recordings recordings, const RecordingsQuery& query);

}  // namespace brood::datasets
