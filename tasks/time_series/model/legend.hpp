// How to call a forecaster, in words for its report and its C header.
#pragma once

#include "nn/model.hpp"
#include "tasks/time_series/testing.hpp"

namespace brood::series {

/// A study before version 0.5 has no calibration.
std::string legend_of(const nn::Model& model, const Columns& columns,
                      const std::optional<Calibration>& calibration);

}  // namespace brood::series
