// Runs a network's steps on a batch. Calibration does so in real numbers, and the int8 forward pass
// in whole numbers.
#pragma once

#include <span>

#include "nn/layer_rows.hpp"
#include "nn/steps.hpp"

namespace brood::nn {

/// The inputs of so many images, one after another, as the values of the step `image`. Each part is
/// small enough for its steps' values to stay in a cache.
std::vector<RowsView> batches_of(std::span<const float> pixels, const Steps& steps);

/// Before any clip. `earlier` has the values of the steps before it.
Rows run_step(const Step& step, const Block& block, const std::vector<Rows>& earlier);

}  // namespace brood::nn
