// The layers between two convolutions. None of them mixes channels, so one channel goes through all
// of them while its planes are in the innermost cache.
#pragma once

#include "nn/training/fused/pixel_lanes/stored_layer.hpp"

namespace brood::nn::fused::pixel_lanes {

/// Computes one layer's values from the image or from stored layers. A step owns those before it.
class ChannelStep {
 public:
  virtual ~ChannelStep() = default;

  /// `out` is the first of the step's phases, in `Planes` of its grid.
  virtual void forward(const Engine::Pass& pass, Part part, float* out) = 0;
  /// Call after `forward` for the same part. Adds to `gradients`, which has one for each weight,
  /// and leaves `out_gradient` as it is.
  virtual void backward(const Engine::Pass& pass, Part part, float* out_gradient,
                        std::span<float> gradients) = 0;
};

/// The samples that go through the steps together.
struct Group {
  Planes planes(const Grid& grid, int count) const {
    return Planes::make(arena, grid, samples, count);
  }

  int samples;
  Arena& arena;
};

/// What the parts of one engine share.
struct Layout {
  const Layer& layer(LayerId id) const { return network.layers()[id]; }
  /// The most samples for which the steps up to a layer keep their planes within the limit.
  int largest_group(LayerId id);

  Network network;
  int batch_size;
  Grids grids;
  Arena arena = {};
  std::map<LayerId, StoredLayer> stored = {};  // By the finish layer.
};

/// The steps that give a layer's values.
std::unique_ptr<ChannelStep> steps_to(LayerId id, Layout& layout, Group group);
/// The steps that give a convolution its input, in the phases of its stride.
std::unique_ptr<ChannelStep> steps_into(const Layer& convolution, Layout& layout, Group group);

}  // namespace brood::nn::fused::pixel_lanes
