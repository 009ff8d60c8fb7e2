// The fused engine whose vectors hold neighbouring pixels of one sample. It suits large images, in
// batches of any size. docs/kernels.md explains the layout.
#pragma once

#include "nn/training/engine.hpp"
#include "nn/training/fused/pixel_lanes/kernels.hpp"

namespace brood::nn::fused::pixel_lanes {

/// Whether the network is fully convolutional as frame detectors are. A finish layer alone follows
/// each convolution, and a pointwise convolution alone follows each depthwise one.
bool can_train(const Network& network);

/// `precision` is that of the values that are stored for the way back. All sums are of floats.
std::unique_ptr<Engine> make_engine(const Network& network, int batch_size, Precision precision);

}  // namespace brood::nn::fused::pixel_lanes
