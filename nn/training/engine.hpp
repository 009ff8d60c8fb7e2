// What computes a network's outputs and gradients. The fused engines are the fast ones. The stock
// engine, on libtorch's own operators and autograd, is their reference and the way to a GPU.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "nn/network.hpp"
#include "nn/training/batch.hpp"
#include "nn/training/feature_maps.hpp"

namespace brood::nn {

/// An engine knows no loss. Its network has one image as its input, and no layer that only decodes.
class Engine {
 public:
  struct Pass {
    const Batch& batch;
    Parameters& parameters;
    /// With a key it is a training pass, which drops units and moves the running statistics.
    std::optional<std::uint32_t> dropout_key = std::nullopt;
  };

  virtual ~Engine() = default;

  /// Gives the last layer's values, which last until the next pass.
  virtual FeatureMaps forward(const Pass& pass) = 0;
  /// Call after a training pass, once each sample's outputs were replaced with their gradient.
  /// Writes the gradient of each weight.
  virtual void backward(const Pass& pass, std::span<float> gradients) = 0;
};

using EngineMaker = std::function<std::unique_ptr<Engine>(const Network&, int batch_size)>;

/// For training. A network for whole frames gets the engine with a lane for each pixel, which then
/// stores bfloat16. Any other gets the engine with a lane for each sample.
std::unique_ptr<Engine> make_fused_engine(const Network& network, int batch_size);
/// The same engines, with floats throughout.
std::unique_ptr<Engine> make_exact_fused_engine(const Network& network, int batch_size);

}  // namespace brood::nn
