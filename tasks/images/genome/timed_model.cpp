#include "tasks/images/genome/timed_model.hpp"

#include <algorithm>

#include "datasets/shards/image_set.hpp"
#include "nn/int8/quantiser.hpp"
#include "tasks/images/genome/gene_names.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::images {
namespace {

Outputs outputs_in(const Json& payload) {
  const std::string name = payload.at("decoding");
  const auto* const found = std::ranges::find(decoding_names, name);
  if (found == decoding_names.end()) throw Error("this brood knows no decoding {}", name);
  return {.count = payload["outputs"],
          .decoding = static_cast<Decoding>(found - decoding_names.begin())};
}

}  // namespace

nn::Model timed_model(const Json& payload) {
  const Shape image = datasets::shape_from(payload.at("shape"));
  const ImageGenome genome = ImageGenome::from(payload.at("genome"));
  nn::Model model{.network = genome.decoding_network(image, outputs_in(payload))};
  Random random(1);
  model.parameters = model.network.initial_parameters(random);
  if (!payload.value("int8", false)) return model;
  std::vector<std::uint8_t> pixels(model.network.input().size());
  std::ranges::generate(pixels, [&] { return random.below(256); });
  return nn::quantised(std::move(model), pixels);
}

}  // namespace brood::images
