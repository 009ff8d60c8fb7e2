// Trains one image model. The same genome, images, start and seed give the same weights on one
// machine.
#pragma once

#include <stop_token>

#include "common/errors.hpp"
#include "nn/rounds/checkpoint.hpp"
#include "nn/training/engine.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

struct Training {
  HeadMaker head;
  Json description;
  nn::EngineMaker engine = nn::make_fused_engine;
  int batch_size = 32;
  std::uint64_t seed = 0;
  bool int8 = false;  // Whether the last steps see weights that are rounded to 8 bits.
  std::optional<nn::Model> start = {};  // The weights are its, as far as they fit.
  std::stop_token stop = {};            // A whole training then ends after its current epoch.
  std::function<void(int epoch, double loss)> on_epoch = {};
};

struct Trained {
  nn::Model model;
  std::vector<float> outputs = {};  // For the validation split, as are the next two.
  Json metrics = {};
  double quality = 0;
  /// `loss` for each epoch, and `quality` for some of them and null for the rest.
  Json curves = {};
  std::int64_t samples = 0;  // Without those of the start.
  double epoch_size = 0;
  double samples_per_second = 0;  // Of the training loop, with augmentation and without validation.
  double inherited = 0;           // The share of the weights that came from `Training::start`.
  double start_seconds = 0;       // Until the first step could begin.
};

class Diverged : public Error {
 public:
  using Error::Error;
};

/// All that a model and its ancestors were trained on. 0 for a model before version 0.5.
std::int64_t samples_of(const nn::Model& model);

/// A whole training, with the genome's own schedule.
Trained train(const ImageGenome& genome, const ImageSet& train, const ImageSet& validation,
              const Training& training);

struct TrainedRound {
  nn::Checkpoint change;
  std::int64_t samples = 0;
  double loss = 0;
};

/// Runs any rounds of one network, whose genome has brood's recipe. The arguments must outlive it.
class RoundTrainer {
 public:
  RoundTrainer(const ImageGenome& genome, const ImageSet& images, const Training& training);
  RoundTrainer(RoundTrainer&&) noexcept;
  ~RoundTrainer();

  /// Drawn afresh, or inherited from `Training::start`. Only before the first round.
  const nn::Parameters& first_parameters() const;
  double epoch_size() const;

  TrainedRound run(const nn::Checkpoint& from, const nn::RoundPlan& plan);
  /// First measures the statistics of the batch norms, as the weights may be an average.
  Trained validate(const nn::Parameters& parameters, const ImageSet& validation);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brood::images
