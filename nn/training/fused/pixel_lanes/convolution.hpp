// A convolution that mixes channels, with the steps that lead up to it. It works through a batch in
// groups of samples that stay in the second-level cache.
#pragma once

#include "nn/training/fused/pixel_lanes/channel_steps.hpp"

namespace brood::nn::fused::pixel_lanes {

class Convolution {
 public:
  /// `output` is that of the finish layer after it.
  Convolution(LayerId id, Layout& layout, StoredLayer& output);

  void forward(const Engine::Pass& pass);
  /// Adds to `gradients`, which has one for each of the network's weights.
  void backward(const Engine::Pass& pass, std::span<float> gradients);

 private:
  /// Makes planes as weighted sums of other planes.
  struct Product {
    std::vector<std::ptrdiff_t> starts;  // Of the planes that are read.
    std::vector<std::uint32_t> weights;  // The index of each factor among the layer's weights.
    std::vector<float> factors;          // As [plane that is read][plane that is written].
  };

  void load_factors(Product& product, const Parameters& parameters) const;
  void compute_inputs(const Engine::Pass& pass, int first_sample, int samples);
  void pass_back(const Engine::Pass& pass, int first_sample, int samples,
                 std::span<float> gradients);

  const Layer& layer_;
  const Grid& grid_;
  StoredLayer& output_;
  int phases_;
  int group_;
  bool reads_image_;  // Then nothing needs its input's gradient.
  std::unique_ptr<ChannelStep> steps_;
  Planes in_;  // As [channel][phase].
  Planes in_gradient_;
  Planes out_;  // The values, or on the way back their gradient.
  Product forward_;
  std::vector<Product> backward_;  // One for each phase.
};

}  // namespace brood::nn::fused::pixel_lanes
