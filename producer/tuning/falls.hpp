// Tells the trials that fell from those that only scored badly.
#pragma once

#include <optional>
#include <vector>

namespace brood::producer {

/// The fixed score that a program seems to give for a fall, such as 0, if there is one. Higher
/// scores are better.
std::optional<double> score_of_falls(const std::vector<double>& scores);

}  // namespace brood::producer
