#include "tasks/images/fused_model.hpp"

#include "nn/forward.hpp"
#include "nn/training/engine.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {

RunnableModel on_fused_engine(const nn::Model& trained) {
  const nn::Network undecoded = trained.network.without_last_layer();
  const auto model = std::make_shared<nn::Model>(trained);
  const std::shared_ptr<nn::Engine> engine = nn::make_exact_fused_engine(undecoded, 1);
  const Shape shape = undecoded.shape_of(0);  // Of the band.
  const std::size_t skipped = Shape{undecoded.band().top, shape.width, shape.channels}.size();
  const auto batch = std::make_shared<nn::Batch>(
      nn::Sampling{.image = shape, .sample = shape, .resampling = nn::Resampling::nearest}, 1);
  RunnableModel fused = runnable(model);
  fused.run = [=](const RunnableModel::Tensors& inputs, std::int64_t /*images*/) {
    const auto band = std::span(inputs.at(0)).subspan(skipped, shape.size());
    const std::vector<std::uint8_t> pixels(band.begin(), band.end());
    batch->clear();
    batch->add(pixels, {});
    batch->finish(0);
    const nn::FeatureMaps last =
        engine->forward({.batch = *batch, .parameters = model->parameters});
    return RunnableModel::Tensors{nn::decode(*model, last.channels_last())};
  };
  return fused;
}

}  // namespace brood::images
