// What a network's last layer gives for a batch.
#pragma once

#include <span>
#include <vector>

#include "common/shape.hpp"

namespace brood::nn {

/// As [sample][channel][y][x]. It does not own its values.
struct FeatureMaps {
  std::span<float> all() const { return {values, samples * shape.size()}; }
  std::span<float> of(int sample) const { return {values + sample * shape.size(), shape.size()}; }
  std::span<float> plane(int sample, int channel) const {
    const std::size_t pixels = shape.pixels();
    return of(sample).subspan(channel * pixels, pixels);
  }
  /// As [sample][y][x][channel], which is the order of a model's outputs.
  std::vector<float> channels_last() const {
    std::vector<float> reordered(all().size());
    for (int sample = 0; sample < samples; ++sample) {
      for (int channel = 0; channel < shape.channels; ++channel) {
        std::size_t place = sample * shape.size() + channel;
        for (const float value : plane(sample, channel)) {
          reordered[place] = value;
          place += shape.channels;
        }
      }
    }
    return reordered;
  }

  float* values = nullptr;
  Shape shape;
  int samples = 0;
};

}  // namespace brood::nn
