// How brood's recipe starts and updates each kind of layer, where it departs from Keras.
#pragma once

#include "nn/network.hpp"
#include "nn/training/optimizer.hpp"

namespace brood::nn {

/// Makes each depthwise filter mostly pass its input on, and opens most ReLUs. A deep, narrow
/// network then loses little of the image before it has learned anything.
void start_near_identity(const Network& network, Parameters& parameters, Random& random);

/// Biases and batch norms do not decay, as that would only fight the loss. A depthwise filter has
/// few weights and so a noisy gradient, and learns at half the rate.
std::vector<WeightGroup> weight_groups_of(const Network& network);

}  // namespace brood::nn
