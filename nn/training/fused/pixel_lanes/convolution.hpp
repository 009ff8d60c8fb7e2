// A convolution that mixes channels, with the steps that lead up to it. It works through a batch in
// groups of samples that stay in the second-level cache.
#pragma once

#include "nn/training/fused/pixel_lanes/channel_steps.hpp"

namespace brood::nn::fused::pixel_lanes {

class Convolution {
 public:
  /// `output` is that of the finish layer after it.
  Convolution(LayerId id, Layout& layout, StoredLayer& output);
  virtual ~Convolution() = default;

  void forward(const Engine::Pass& pass);
  /// Adds to `gradients`, which has one for each of the network's weights.
  void backward(const Engine::Pass& pass, std::span<float> gradients);

 protected:
  /// Rearranges the layer's own weights for the products of one direction.
  virtual void load_forward_weights(const float* weights) = 0;
  virtual void load_backward_weights(const float* weights) = 0;
  /// Gives the output planes of a group, whose channel is to be ignored.
  virtual Planes forward_group(const Engine::Pass& pass, Part group) = 0;
  /// Computes the inputs again, as the steps and the weights' gradients need them.
  virtual void backward_group(const Engine::Pass& pass, Part group, std::span<float> gradients) = 0;

  const Layer& layer_;
  const Grid& grid_;
  StoredLayer& output_;
  int group_size_;
  std::unique_ptr<ChannelStep> steps_;
};

std::unique_ptr<Convolution> make_float_convolution(LayerId id, Layout& layout,
                                                    StoredLayer& output);
/// For a pointwise layer, where the kernels have products of pairs.
std::unique_ptr<Convolution> make_paired_convolution(LayerId id, Layout& layout,
                                                     StoredLayer& output);

}  // namespace brood::nn::fused::pixel_lanes
