// Runs a model on the fused kernels, which validate much faster than the plain forward pass.
#pragma once

#include "nn/model.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::images {

/// It takes one image at a time. `undecoded` is the model's network without its last layer.
RunnableModel on_fused_engine(const nn::Model& trained, const nn::Network& undecoded);

}  // namespace brood::images
