// A trained network as a value. Training gives one, a study keeps it, and exporters write it.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "common/json.hpp"
#include "nn/network.hpp"

namespace brood::nn {

/// For values that floats cannot hold closely enough, such as those of a meter near 10,000,000. The
/// model's first input and first output, both flat, are then doubles, and the network computes in
/// floats with their distances from these origins.
struct Doubles {
  struct OutputOrigin {
    double constant = 0;
    /// The place of a value of the first input that is added too, or -1. For a NaN, that
    /// value's origin is added.
    int input = -1;
  };

  std::vector<double> input_origins = {};
  std::vector<OutputOrigin> output_origins = {};
};

struct IntegerModel;

struct Model {
  Network network;
  Parameters parameters = {};
  /// What its inputs and outputs mean, such as the names of classes or columns. Exporters may
  /// read `classes`, `threshold` and `thresholds`; the rest is for the problem named by `problem`.
  Json description = Json::object();
  /// The same in words, for a format that people read. It is not stored.
  std::string legend = {};
  std::optional<Doubles> doubles = {};
  /// If set, the forward pass and every exporter compute in 8-bit integers. `quantised` makes it
  /// from the parameters and some images. It is not stored.
  std::shared_ptr<const IntegerModel> int8 = {};
};

/// Throws `Error` unless it has an output, the parameters that its layers take, and a size that can
/// be run.
void check(const Model& model);

// For a model whose weights are known: each adds a layer together with them.
LayerId add_dense(Model& model, LayerId source, std::span<const float> weights);
LayerId add_bias(Model& model, LayerId source, std::span<const float> biases,
                 Activation activation = Activation::linear);
LayerId add_scale(Model& model, LayerId source, std::span<const float> factors);
void append_weights(Model& model, std::span<const float> weights);

}  // namespace brood::nn
