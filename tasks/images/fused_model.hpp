// Runs a model on the fused kernels, which validate much faster than the plain forward pass.
#pragma once

#include "nn/model.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::images {

/// It takes one image at a time. It runs in floats, and the model's last layer must only decode.
RunnableModel on_fused_engine(const nn::Model& trained);

}  // namespace brood::images
