// Trains one image model. The same genome, images, start and seed give the same weights on one
// machine.
#pragma once

#include "common/errors.hpp"
#include "nn/training/engine.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

struct Training {
  HeadMaker head;
  Json description;
  nn::EngineMaker engine = nn::make_fused_engine;
  int batch_size = 32;
  std::uint64_t seed = 0;
  std::optional<nn::Model> start = {};  // The weights are its, as far as they fit.
  std::function<void(int epoch, double loss)> on_epoch = {};
};

struct Trained {
  nn::Model model;
  std::vector<float> outputs = {};  // For the validation split, as are the next two.
  Json metrics = {};
  double quality = 0;
  /// `loss` for each epoch, and `quality` for some of them and null for the rest.
  Json curves = {};
  double samples_per_second = 0;  // Of the training loop, with augmentation and without validation.
  double inherited = 0;           // The share of the weights that came from `Training::start`.
  double start_seconds = 0;       // Until the first step could begin.
};

class Diverged : public Error {
 public:
  using Error::Error;
};

Trained train(const ImageGenome& genome, const ImageSet& train, const ImageSet& validation,
              const Training& training);

}  // namespace brood::images
