#include "nn/training/fused/sample_lanes/taps.hpp"

#include <algorithm>
#include <numeric>

namespace brood::nn::fused::sample_lanes {
namespace {

constexpr int pixels_per_block = 32;

}  // namespace

TapLists TapLists::forward(const Layer& layer) {
  // A dense layer is a convolution whose kernel is its whole input.
  const bool dense = layer.kind == Layer::Kind::dense;
  const int kernel_width = dense ? layer.in.width : layer.kernel;
  const int top = dense ? 0 : layer.padding_before(layer.in.height);
  const int left = dense ? 0 : layer.padding_before(layer.in.width);
  TapLists lists;
  for (int pixel = 0; pixel < layer.out.pixels(); ++pixel) {
    for (int tap = 0; tap < layer.taps(); ++tap) {
      const int y = pixel / layer.out.width * layer.stride - top + tap / kernel_width;
      const int x = pixel % layer.out.width * layer.stride - left + tap % kernel_width;
      if (y >= 0 && y < layer.in.height && x >= 0 && x < layer.in.width) {
        lists.taps_.emplace_back(y * layer.in.width + x, tap);
      }
    }
    lists.starts_.push_back(lists.taps_.size());
  }
  return lists;
}

TapLists TapLists::backward(const Layer& layer) {
  const TapLists ahead = forward(layer);
  TapLists lists;
  lists.starts_.resize(layer.in.pixels() + 1);
  for (const Tap tap : ahead.taps_) ++lists.starts_[tap.pixel + 1];
  std::partial_sum(lists.starts_.begin(), lists.starts_.end(), lists.starts_.begin());
  lists.taps_.resize(ahead.taps_.size());
  std::vector<std::uint32_t> next = lists.starts_;
  for (int pixel = 0; pixel < layer.out.pixels(); ++pixel) {
    for (const Tap tap : ahead.of(pixel)) {
      lists.taps_[next[tap.pixel]++] = {.pixel = static_cast<std::uint32_t>(pixel),
                                        .index = tap.index};
    }
  }
  return lists;
}

TapPairs::TapPairs(const Layer& layer, const TapLists& forward) {
  for (int first = 0; first < layer.out.pixels(); first += pixels_per_block) {
    std::vector<std::vector<PixelSpan>> by_tap(layer.taps());
    for (int pixel = first; pixel < std::min(first + pixels_per_block, layer.out.pixels());
         ++pixel) {
      const auto out = static_cast<std::uint32_t>(pixel);
      for (const Tap tap : forward.of(pixel)) {
        std::vector<PixelSpan>& spans = by_tap[tap.index];
        const bool continues = !spans.empty() && spans.back().out + spans.back().count == out &&
                               spans.back().in + spans.back().count == tap.pixel;
        if (!continues) spans.push_back({.out = out, .in = tap.pixel, .count = 0});
        ++spans.back().count;
      }
    }
    std::vector<TapRun>& block = blocks_.emplace_back();
    for (int tap = 0; tap < layer.taps(); ++tap) {
      if (by_tap[tap].empty()) continue;
      block.push_back({.tap = tap, .first_span = spans_.size(), .span_count = by_tap[tap].size()});
      spans_.insert(spans_.end(), by_tap[tap].begin(), by_tap[tap].end());
    }
  }
}

}  // namespace brood::nn::fused::sample_lanes
