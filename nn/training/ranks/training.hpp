// Trains a perceptron on one rank or on several, with checkpoints.
#pragma once

#include "nn/training/ranks/layout.hpp"
#include "nn/training/ranks/ranks.hpp"

namespace brood::nn::ranks {

struct Examples {
  std::int64_t size() const { return std::ssize(labels); }

  std::vector<std::uint8_t> inputs = {};  // [example][input]
  std::vector<std::uint8_t> labels = {};
};

struct Splits {
  /// The bytes that travel to the ranks.
  static Splits unpack(std::string_view bytes);
  std::string pack() const;

  Examples training = {};
  Examples validation = {};
};

/// A perceptron with ReLUs, which AdamW trains on cross-entropy. The checkpoint is on the machine
/// of rank 0.
struct Job {
  Widths widths;
  double learning_rate = 0;  // At first; it falls to 0 along a cosine.
  double weight_decay = 0;
  int batch_size = 1;
  int epochs = 1;
  std::uint64_t seed = 1;
  int grain = 0;
  int threads = 1;
  std::string checkpoint = {};  // Resumed from if it is there. Empty for none.
  std::string identity = {};    // A checkpoint of another identity is refused.
  double checkpoint_seconds = 30;
  bool logs = false;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Job, widths, learning_rate, weight_decay, batch_size, epochs, seed,
                                 grain, threads, checkpoint, identity, checkpoint_seconds, logs)
};

struct Trained {
  static Trained unpack(std::string_view bytes);
  std::string pack() const;
  bool has_diverged() const { return curves.at("loss").back().is_null(); }

  /// Layer by layer and neuron by neuron, each with its bias last. They take inputs over 255.
  std::vector<float> weights = {};
  std::vector<float> outputs = {};  // For the validation examples.
  /// For each epoch, the `loss` and the validation accuracy as `quality`. A loss that is no longer
  /// finite ends the training, and is null.
  Json curves = {};
  double samples_per_second = 0;
  std::vector<Usage> usages = {};
};

/// Every rank calls it, and rank 0 gets the result.
Trained train(const Job& job, const Splits& data, Ranks& ranks);

}  // namespace brood::nn::ranks
