// The fused engine whose vectors hold one pixel of several samples. It suits small images.
#pragma once

#include "nn/training/engine.hpp"

namespace brood::nn::fused::sample_lanes {

std::unique_ptr<Engine> make_engine(const Network& network, int batch_size);

}  // namespace brood::nn::fused::sample_lanes
