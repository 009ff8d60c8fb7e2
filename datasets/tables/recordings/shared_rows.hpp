// Finds the rows that two files both hold, as growing exports and copies do.
#pragma once

#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"
#include "datasets/tables/recordings/recording.hpp"

namespace brood::datasets {

/// Clears such rows in all recordings but one, so that none can be in two splits. Within a split
/// the longest recording keeps them, and between splits the shortest, so that each keeps some.
/// Rows are compared by their exact readings, of which a shared stretch needs about 35 changes.
void clear_shared_rows(std::vector<Recording>& recordings, const std::vector<Split>& splits,
                       Remarks& remarks);

}  // namespace brood::datasets
