// Seeded models with every kind of layer and awkward sizes.
#pragma once

#include <set>

#include <algorithm>

#include "nn/forward.hpp"
#include "nn/int8/quantiser.hpp"

namespace brood::nn {

inline Finish random_finish(Shape shape, Random& random) {
  const bool can_pool = std::min(shape.height, shape.width) >= 2;
  return {.affine = static_cast<Affine>(random.below(3)),
          .activation = static_cast<Activation>(random.below(7)),
          .pooling = can_pool && random.chance(0.4) ? static_cast<Pooling>(random.between(1, 2))
                                                    : Pooling::none,
          .dropout = random.chance(0.3) ? 0.3F : 0};
}

/// Convolutions and finishes in any order, after the last layer.
inline LayerId add_random_image_layers(Network& network, Random& random) {
  for (int count = random.between(0, 6); count > 0; --count) {
    const int kernel = random.between(1, 5);
    const int stride = random.chance(0.3) ? random.between(2, 3) : 1;
    const std::size_t kind = random.below(4);
    if (kind == 0) network.convolve(network.last(), random.between(1, 9), kernel, stride);
    if (kind == 1) network.convolve_depthwise(network.last(), kernel, stride);
    if (kind == 1 && random.chance(0.5))
      network.convolve(network.last(), random.between(1, 9), 1, 1);
    if (kind > 1) network.finish(network.last(), random_finish(network.output(), random));
  }
  return network.last();
}

inline Network random_image_network(Random& random) {
  Network network;
  network.image({random.between(5, 17), random.between(5, 17), random.chance(0.5) ? 1 : 3});
  add_random_image_layers(network, random);
  return network;
}

/// No weight or statistic has its first value, which could hide a mistake.
inline Model with_random_parameters(Network network, Random& random) {
  Parameters parameters = network.initial_parameters(random);
  for (float& weight : parameters.weights) weight += static_cast<float>(random.uniform(-0.2, 0.2));
  for (float& statistic : parameters.statistics)
    statistic += static_cast<float>(random.uniform(-0.4, 0.4));
  return {.network = std::move(network),
          .parameters = std::move(parameters),
          .description = {{"problem", "test"}, {"classes", {"ball", "r\"ö\nbot"}}}};
}

/// As for patches and classes.
inline Model random_chain(Random& random) {
  Network network = random_image_network(random);
  for (int denses = random.between(1, 3); denses > 0; --denses) {
    network.dense(network.last(), random.between(2, 11));
    for (int finishes = random.between(0, 3); finishes > 0; --finishes)
      network.finish(network.last(), random_finish(network.output(), random));
  }
  if (random.chance(0.4)) network.softmax(network.last());
  network.add_output("scores", network.last());
  return with_random_parameters(std::move(network), random);
}

/// As for whole frames, with two more outputs that are images.
inline Model random_branches(Random& random) {
  Network network = random_image_network(random);
  const LayerId fine = network.last();
  const Shape shape = network.shape_of(fine);
  const LayerId coarse = network.convolve(fine, shape.channels, 3, 2);
  const LayerId joined = network.add(fine, network.upsample(coarse, shape));
  const LayerId cells = network.convolve(joined, random.between(5, 7), 1, 1);
  network.add_output("boxes", network.boxes(network.finish(cells, {.affine = Affine::bias}),
                                            random.between(1, 8)));
  network.add_output("map", network.softmax(network.scale(joined)));
  network.add_output("fine", fine);
  return with_random_parameters(std::move(network), random);
}

/// A whole frame detector, with a residual block and two levels below its cells. Half of them read
/// only a band.
inline Model random_detector(Random& random) {
  Network network;
  const auto block = [&](LayerId source, int filters, int stride, Activation activation) {
    const LayerId filtered = network.convolve_depthwise(source, random.chance(0.3) ? 5 : 3, stride);
    return network.finish(network.convolve(filtered, filters, 1, 1),
                          {Affine::batch_norm, activation});
  };
  const int width = random.between(3, 20);
  Band band{.height = random.between(12, 40)};
  Shape input{band.height, random.between(9, 30), 3};
  if (random.chance(0.5)) {
    band.top = 2 * random.between(0, 4);
    input.height += band.top + 2 * random.between(0, 2);
  }
  const LayerId image = network.image(input, band);
  const LayerId stem =
      network.finish(network.convolve(image, width, 3, 2), {Affine::batch_norm, Activation::relu});
  const LayerId fine = network.finish(network.add(block(stem, width, 1, Activation::linear), stem),
                                      {.activation = Activation::relu});
  const LayerId middle = block(fine, width, 2, Activation::relu);
  block(middle, width, 2, Activation::relu);
  for (const LayerId finer : {middle, fine})
    network.add(network.upsample(network.last(), network.shape_of(finer)), finer);
  const LayerId cells = network.convolve(network.last(), random.between(5, 7), 1, 1);
  network.add_output("boxes", network.boxes(network.finish(cells, {.affine = Affine::bias}), 2));
  return with_random_parameters(std::move(network), random);
}

/// As for forecasters and controllers.
inline Model random_step(Random& random) {
  Network network;
  const int width = random.between(1, 5);
  network.values("row", width);
  const LayerId state = network.state(width);
  std::set<LayerId> masks;  // They give NaNs, so only the fill after each one reads it.
  const auto from = [&](LayerId first) {
    const LayerId layer = random.between(first, network.last());
    return masks.contains(layer) ? layer + 1 : layer;
  };
  const auto any = [&] { return from(0); };
  for (int count = random.between(0, 20); count > 0; --count) {
    const LayerId first = any();
    const std::size_t kind = random.below(8);
    if (kind == 0) network.add(first, any());
    if (kind == 1) network.subtract(first, any());
    if (kind == 2) network.multiply(first, any());
    if (kind == 3) network.scale(first);
    if (kind == 4) network.dense(first, width);
    if (kind == 5) network.finish(first, random_finish(network.output(), random));
    if (kind == 6) {
      std::vector<Element> elements(width);
      for (Element& element : elements) element = {any(), random.between(0, width - 1)};
      network.gather(elements);
    }
    if (kind == 7) {
      const LayerId condition = any();
      const LayerId fallback = any();
      masks.insert(network.mask(first, condition));
      network.fill(network.last(), fallback);
    }
  }
  network.add_output("forecast", network.last());
  network.add_output(next_state_name, from(state));
  return with_random_parameters(std::move(network), random);
}

inline Model random_model(std::uint64_t seed) {
  Random random(seed);
  return std::array{random_chain, random_branches, random_step}.at(seed % 3)(random);
}

/// One that has a form in int8.
inline Model random_image_model(std::uint64_t seed) {
  Random random(seed);
  return seed % 2 == 0 ? random_chain(random) : random_detector(random);
}

inline std::vector<Values> random_inputs(const Network& network, std::size_t samples,
                                         Random& random) {
  std::vector<Values> inputs;
  for (const Port& port : network.inputs()) {
    const Layer& layer = network.layers()[port.layer];
    for (float& value : inputs.emplace_back(samples * layer.in.size())) {
      value = static_cast<float>(layer.flat ? random.uniform(-1, 1) : random.between(0, 255));
    }
  }
  return inputs;
}

/// On so few images that others will saturate.
inline Model with_random_calibration(const Model& model, Random& random) {
  const Values pixels = random_inputs(model.network, 4, random).at(0);
  return quantised(model, std::vector<std::uint8_t>(pixels.begin(), pixels.end()));
}

/// The sum of the differences over that of the expected sizes.
inline double mean_relative_error(const Values& values, const Values& expected) {
  if (values.size() != expected.size()) return HUGE_VAL;
  double difference = 0;
  double size = 1e-9;
  for (std::size_t i = 0; i < values.size(); ++i) {
    difference += std::abs(values[i] - expected[i]);
    size += std::abs(expected[i]);
  }
  return difference / size;
}

}  // namespace brood::nn
