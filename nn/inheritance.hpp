// Lets a network start from what another has learned, though their layers differ.
#pragma once

#include "nn/model.hpp"

namespace brood::nn {

/// Pairs the convolutions and dense layers of the two, and replaces those of `child`'s first
/// weights that `parent` has too. A narrower layer keeps the most important channels. New channels
/// are not read at first, a new convolution passes its input on, and `classes` go by their names.
/// Gives the share of the weights that were replaced.
double inherit(Model& child, const Model& parent);

}  // namespace brood::nn
