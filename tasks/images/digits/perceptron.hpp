// The genome of `digits`: a multilayer perceptron with ReLUs, and how AdamW trains it.
#pragma once

#include "common/json.hpp"
#include "nn/network.hpp"
#include "nn/training/ranks/layout.hpp"

namespace brood::digits {

constexpr int max_hidden_layers = 16;
constexpr int max_width = 32'768;
/// An ONNX file holds 2 GiB.
constexpr std::int64_t max_weights = 500'000'000;
constexpr int max_epochs = 1000;

using nn::ranks::macs_of;
using nn::ranks::Widths;

struct Perceptron {
  static bool is_one(const Json& genome) { return genome.contains("hidden"); }
  /// Throws `Misuse`. All but `hidden` may be left out.
  static Perceptron from(Json genome);
  Json to_json() const;

  Widths widths(Shape input, std::size_t classes) const;
  /// As `Problem::layers` gives them.
  Json layers(Shape input, std::size_t classes) const;

  std::vector<int> hidden;
  double learning_rate = 0.001;  // At first; it falls to 0 along a cosine.
  double weight_decay = 0.01;
  int batch_size = 128;
  int epochs = 10;
};

}  // namespace brood::digits
