// Seeded networks and batches for the engines' tests, and a fixture for each instruction set.
#pragma once

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "nn/training/batch.hpp"
#include "nn/training/engine.hpp"
#include "tests/nn/random_models.hpp"

namespace brood::nn {

class OnEachInstructionSet : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    hwy::GetChosenTarget().Update(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

inline auto instruction_sets() {
  std::vector<std::int64_t> sets{HWY_SSE2, HWY_SSE4, HWY_AVX2, HWY_AVX3};
  std::erase_if(sets, [](std::int64_t set) { return (hwy::SupportedTargets() & set) == 0; });
  return testing::ValuesIn(sets);
}

/// A chain with a dense end, or one that branches and joins, on an awkward shape. The second kind
/// gets the engine with a lane for each pixel. The batch is not full.
struct TrainingCase {
  /// A smooth one has no kink, so that finite differences hold.
  explicit TrainingCase(int number, bool smooth = false)
      : random(number),
        is_smooth(smooth),
        capacity(number % 5 == 0 ? 70 : random.between(3, 12)),
        model(with_random_parameters(number % 2 == 0 ? draw_joins() : draw_chain(), random)),
        batch(
            {.image = model.network.input(), .sample = model.network.input(), .photometric = false},
            capacity) {
    const std::size_t size = model.network.input().size();
    for (int left = random.between(3, capacity); left > 0; --left) {
      for (std::size_t i = 0; i < size; ++i) pixels.push_back(random.below(256));
    }
    load_batch(0);
  }

  void load_batch(float brightness) {
    const std::size_t size = model.network.input().size();
    batch.clear();
    for (std::size_t first = 0; first < pixels.size(); first += size)
      batch.add(std::span(pixels).subspan(first, size),
                {.brightness = brightness * static_cast<float>(batch.size() % 3)});
    batch.finish(0);
  }

  Network draw_chain() {
    Network network;
    network.image({random.between(5, 11), random.between(5, 11), random.chance(0.5) ? 1 : 3});
    add_block(network, random.between(1, 13), random.between(1, 2), true);
    add_block(network, random.between(1, 13), 2, true);
    network.dense(network.last(), random.between(1, 9));
    network.add_output("output", add_finish(network, false));
    return network;
  }

  /// Rows are shorter than a vector, or a few vectors long. A full batch takes several groups.
  Network draw_joins() {
    Network network;
    const int width =
        capacity < 70 && random.chance(0.5) ? random.between(30, 70) : random.between(5, 17);
    network.image({random.between(5, 11), width, random.chance(0.5) ? 1 : 3});
    const int filters = random.between(1, 17);
    const LayerId fine = add_block(network, filters, random.between(1, 2), true);
    const LayerId coarse = add_block(network, filters, 2, false);
    if (random.chance(0.3)) network.add(add_block(network, filters, 1, false), coarse);
    network.add(network.upsample(network.last(), network.shape_of(fine)), fine);
    network.add_output("output", add_block(network, random.between(1, 5), 1, random.chance(0.2)));
    return network;
  }

  LayerId add_block(Network& network, int filters, int stride, bool may_pool) {
    const int kernel = random.chance(0.1) ? random.between(6, 7) : random.between(1, 5);
    if (random.chance(0.5)) {
      network.convolve(network.convolve_depthwise(network.last(), kernel, stride), filters, 1, 1);
    } else {
      network.convolve(network.last(), filters, kernel, stride);
    }
    return add_finish(network, may_pool);
  }

  LayerId add_finish(Network& network, bool may_pool) {
    Finish finish = random_finish(may_pool ? network.output() : Shape(), random);
    if (is_smooth) {
      finish.activation =
          random.pick(std::array{Activation::linear, Activation::tanh, Activation::sigmoid});
      if (finish.pooling == Pooling::maximum) finish.pooling = Pooling::average;
    }
    return network.finish(network.last(), finish);
  }

  /// As [sample][y][x][channel].
  std::vector<float> predict(Engine& engine) {
    return engine.forward({batch, model.parameters}).channels_last();
  }

  /// One training pass, whose loss is half the squared distance from fixed random targets.
  double learn(Engine& engine, Parameters& parameters, std::vector<float>& gradients) const {
    const Engine::Pass pass{batch, parameters, 7};
    Random targets(1);
    double loss = 0;
    for (float& value : engine.forward(pass).all()) {
      value -= static_cast<float>(targets.uniform(-1, 1));
      loss += value * value / 2.0;
    }
    gradients.resize(parameters.weights.size());
    engine.backward(pass, gradients);
    return loss;
  }

  Random random;
  bool is_smooth;
  int capacity;
  Model model;
  Batch batch;
  std::vector<std::uint8_t> pixels;
};

/// The length of the difference over the length of the reference.
inline double relative_error(const std::vector<float>& actual,
                             const std::vector<float>& reference) {
  EXPECT_EQ(actual.size(), reference.size());
  double difference = 0;
  double length = 0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    difference += std::pow(actual.at(i) - reference[i], 2);
    length += std::pow(reference[i], 2);
  }
  return std::sqrt(difference) / std::max(std::sqrt(length), 1e-4);
}

}  // namespace brood::nn
