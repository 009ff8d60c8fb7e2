// The engine on libtorch, and the choice between it and the fused ones.
#pragma once

#include <string>

#include "nn/training/engine.hpp"

namespace brood::nn {

struct EngineChoice {
  bool stock = false;
  std::string device = "cpu";  // Any other than the CPU implies `stock`.
};

EngineMaker engine_maker(const EngineChoice& choice);

/// Call once, before any training. Throws if the device cannot be used.
void prepare_process(int threads, const std::string& device);

}  // namespace brood::nn
