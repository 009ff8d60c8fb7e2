#include "tasks/images/calibration.hpp"

#include <algorithm>

#include "nn/int8/quantiser.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {

nn::Model calibrated(nn::Model model, const datasets::ImageSet& train) {
  // So many MACs take about a second.
  constexpr std::size_t budget = 1'000'000'000;
  const std::size_t affordable = budget / std::max<std::size_t>(1, model.network.macs());
  const std::size_t count = std::min(train.size(), std::clamp<std::size_t>(affordable, 32, 1024));
  std::vector<std::uint8_t> pixels;
  for (std::size_t i = 0; i < count; ++i) {
    // Images are in the order of their classes or scenes, so even steps reach all of them.
    const Image image = fitted(train.image(i * train.size() / count), model.network.input());
    pixels.insert(pixels.end(), image.pixels.begin(), image.pixels.end());
  }
  return nn::quantised(std::move(model), pixels);
}

}  // namespace brood::images
