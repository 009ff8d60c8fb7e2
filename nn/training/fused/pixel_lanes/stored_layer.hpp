// A convolution's outputs for the whole batch, with the finish layer that reads them. Nothing else
// is kept for the way back, as a batch norm needs all samples and the rest is cheap to repeat.
#pragma once

#include "nn/training/engine.hpp"
#include "nn/training/fused/pixel_lanes/kernels.hpp"

namespace brood::nn::fused::pixel_lanes {

/// One channel of some neighbouring samples of a batch.
struct Part {
  Part in(int other_channel) const { return {other_channel, first_sample, samples}; }

  int channel = 0;
  int first_sample;
  int samples;
};

/// A step calls its functions in their order here, and the parts of a channel in theirs.
class StoredLayer {
 public:
  StoredLayer(Layer finish, const Grid& grid, int batch_size, Precision precision, Arena& arena);

  void store(Part part, const float* plane);
  /// Works out each channel's affine, once all parts are stored.
  void settle(const Engine::Pass& pass);
  /// The values after the affine and the activation.
  void read(Part part, float* plane);

  /// Takes the gradient of what `read` gave. Each reader of the layer adds its own.
  void add_gradient(Part part, const float* plane);
  /// Adds the gradients of the finish layer's weights, once all readers have added theirs.
  void settle_gradients(int samples, std::span<float> gradients);
  /// The gradient of what was stored.
  void read_gradient(Part part, float* plane);

 private:
  struct Channel {
    Moments moments = {};
    ChannelAffine affine = {};  // For the stored values, which have the moments' centre taken off.
    Sums gradient_sums = {};
    int samples_with_gradient = 0;
    AffineGradient gradient = {};
  };

  StoredPlane plane_in(std::byte* bytes, Part part) const;

  const Kernels& kernels_ = kernels();
  Layer finish_;
  const Grid& grid_;
  Precision precision_;
  std::size_t sample_bytes_;
  std::size_t channel_bytes_;
  std::vector<Channel> channels_;
  std::byte* values_;
  std::byte* gradients_;
};

}  // namespace brood::nn::fused::pixel_lanes
