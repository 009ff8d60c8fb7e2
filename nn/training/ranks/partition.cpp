#include "nn/training/ranks/partition.hpp"

#include <ATen/TensorIterator.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/threshold_backward.h>
#include <ATen/ops/zeros.h>

#include "common/random.hpp"
#include "nn/training/stock/tensors.hpp"

namespace brood::nn::ranks {
namespace {

using at::Tensor;

Tensor rows(const Tensor& matrix, Neurons some) { return matrix.narrow(0, some.first, some.count); }
Tensor columns(const Tensor& matrix, Neurons some) {
  return matrix.narrow(1, some.first, some.count);
}
std::span<float> memory_of(const Tensor& contiguous) {
  return {contiguous.data_ptr<float>(), static_cast<std::size_t>(contiguous.numel())};
}

}  // namespace

/// Activations and errors are [neuron][image], so that a group's are one stretch of memory.
struct Partition::Layer {
  /// A group's place among this rank's neurons.
  Neurons local(Neurons group) const { return {group.first - own.first, group.count}; }

  Layout layout;
  Neurons own;
  std::vector<Neurons> groups;
  std::array<Tensor, 3> tables = {};
  Tensor gradient = {};
  Tensor activations = {};  // Of all its neurons, and then a row of ones for the biases.
  Tensor errors = {};       // Of this rank's neurons.
  /// What this rank's neurons in the next layer add to each neuron's error.
  Tensor error_terms = {};
  /// The same from each other rank, for this rank's neurons.
  std::vector<Tensor> received_terms = {};
  std::vector<Transfers> arriving = {};  // By rank.
};

Partition::Partition(const Widths& widths, int grain, std::uint64_t seed, Ranks& ranks)
    : ranks_(ranks) {
  for (int i = 1; i < ranks.count(); ++i) others_.push_back((ranks.own() + i) % ranks.count());
  layers_.push_back({.layout = {widths[0], 0, 1}, .own = {0, widths[0]}, .groups = {}});
  for (std::size_t index = 1; index < widths.size(); ++index) {
    const Layout layout(widths[index], grain, ranks.count());
    Layer& layer =
        layers_.emplace_back(layout, layout.share_of(ranks.own()), layout.groups_of(ranks.own()));
    layer.arriving.resize(ranks.count());
    const std::int64_t inputs = widths[index - 1];
    for (Tensor& table : layer.tables) table = at::zeros({layer.own.count, inputs + 1});
    layer.gradient = at::empty({layer.own.count, inputs + 1});
    const double range = std::sqrt(3 / static_cast<double>(inputs));
    for (std::int64_t row = 0; row < layer.own.count; ++row) {
      Random random(seed, index << 32 | (layer.own.first + row));
      const std::span own = table(index, weights).subspan(row * (inputs + 1), inputs);
      for (float& weight : own) weight = static_cast<float>(random.uniform(-range, range));
    }
  }
}

Partition::~Partition() = default;

Neurons Partition::share_of(std::size_t layer) const { return layers_.at(layer).own; }
std::span<float> Partition::table(std::size_t layer, Table which) {
  return memory_of(layers_.at(layer).tables[which]);
}

float Partition::learn(std::span<const std::uint8_t> pixels, std::span<const std::uint8_t> labels,
                       const Update& update) {
  forward(pixels);
  Layer& last = layers_.back();
  const Tensor logarithms = rows(last.activations, {0, last.layout.width()}).log_softmax(0);
  const Tensor errors = logarithms.exp();
  const auto images = static_cast<float>(labels.size());
  float loss = 0;
  for (std::size_t image = 0; image < labels.size(); ++image) {
    const std::size_t place = labels[image] * labels.size() + image;
    loss -= memory_of(logarithms)[place] / images;
    memory_of(errors)[place] -= 1;
  }
  last.errors = rows(errors, last.own).div_(images);

  for (std::size_t index = layers_.size() - 1; index > 0; --index) {
    if (index > 1) send_errors(index);
    adjust(index, update);  // While the errors travel.
    if (index > 1) gather_errors(index - 1);
  }
  ranks_.await(sent_);
  return loss;
}

std::vector<float> Partition::predict(std::span<const std::uint8_t> pixels) {
  forward(pixels);
  ranks_.await(sent_);
  const Layer& last = layers_.back();
  return values_of(rows(last.activations, {0, last.layout.width()}).softmax(0).t());
}

void Partition::forward(std::span<const std::uint8_t> pixels) {
  const std::int64_t inputs = layers_[0].own.count;
  const std::int64_t images = std::ssize(pixels) / inputs;
  const Tensor bytes =
      at::from_blob(const_cast<std::uint8_t*>(pixels.data()), {images, inputs}, at::kByte);
  const Tensor input = at::full({images, inputs + 1}, 255.0, at::kFloat);
  columns(input, layers_[0].own).copy_(bytes);
  layers_[0].activations = input.mul_(1.0 / 255).t();

  for (std::size_t index = 1; index < layers_.size(); ++index) {
    Layer& layer = layers_[index];
    layer.activations = at::empty({layer.layout.width() + 1, images});
    layer.activations[-1].fill_(1);
    for (const int rank : others_) {
      for (const Neurons group : layer.layout.groups_of(rank))
        ranks_.receive(memory_of(rows(layer.activations, group)), rank, Ranks::Phase::forward,
                       layer.arriving[rank]);
    }
    forward_through(index);
  }
  for (const int rank : others_) ranks_.await(layers_.back().arriving[rank]);
}

/// It begins with this rank's own inputs, while the others' are on their way.
void Partition::forward_through(std::size_t index) {
  Layer& before = layers_[index - 1];
  const Layer& layer = layers_[index];
  const std::size_t last_source = index == 1 ? 0 : others_.size();
  for (std::size_t source = 0; source <= last_source; ++source) {
    if (source > 0) ranks_.await(before.arriving[others_[source - 1]]);
    const Neurons inputs = source == 0 ? before.own : before.layout.share_of(others_[source - 1]);
    for (const Neurons group : layer.groups) {
      const Tensor own = rows(layer.tables[weights], layer.local(group));
      const Tensor sums = rows(layer.activations, group);
      if (source == 0) sums.copy_(columns(own, {before.layout.width(), 1}));
      sums.addmm_(columns(own, inputs), rows(before.activations, inputs));
      ranks_.nudge(sent_);
      if (source < last_source) continue;
      if (index + 1 < layers_.size()) sums.relu_();
      for (const int rank : others_)
        ranks_.send(memory_of(sums), rank, Ranks::Phase::forward, sent_);
    }
  }
}

/// To the groups of the layer before, those of other ranks first.
void Partition::send_errors(std::size_t index) {
  const Layer& layer = layers_[index];
  Layer& before = layers_[index - 1];
  const std::int64_t images = layer.errors.size(1);
  before.received_terms.clear();
  for (const int rank : others_) {
    const Tensor& terms = before.received_terms.emplace_back(at::empty({before.own.count, images}));
    for (const Neurons group : before.groups)
      ranks_.receive(memory_of(rows(terms, before.local(group))), rank, Ranks::Phase::backward,
                     before.arriving[rank]);
  }
  before.error_terms = at::empty({before.layout.width(), images});
  const auto terms_of = [&](Neurons group) {
    Tensor terms = rows(before.error_terms, group);
    at::mm_out(terms, columns(layer.tables[weights], group).t(), layer.errors);
    ranks_.nudge(sent_);
    return memory_of(terms);
  };
  for (const int rank : others_) {
    for (const Neurons group : before.layout.groups_of(rank))
      ranks_.send(terms_of(group), rank, Ranks::Phase::backward, sent_);
  }
  for (const Neurons group : before.groups) terms_of(group);
}

void Partition::gather_errors(std::size_t index) {
  Layer& layer = layers_[index];
  const Tensor terms = rows(layer.error_terms, layer.own);
  for (std::size_t i = 0; i < others_.size(); ++i) {
    ranks_.await(layer.arriving[others_[i]]);
    terms.add_(layer.received_terms[i]);
  }
  layer.errors = at::threshold_backward(terms, rows(layer.activations, layer.own), 0);
}

void Partition::adjust(std::size_t index, const Update& update) {
  const Layer& layer = layers_[index];
  if (layer.groups.empty()) return;
  for (const Neurons group : layer.groups) {
    Tensor gradient = rows(layer.gradient, layer.local(group));
    at::mm_out(gradient, rows(layer.errors, layer.local(group)),
               layers_[index - 1].activations.t());
    ranks_.nudge(sent_);
  }
  // An iterator shares the elements out among libtorch's threads.
  at::TensorIterator elements = at::TensorIteratorConfig()
                                    .add_output(layer.tables[weights])
                                    .add_output(layer.tables[means])
                                    .add_output(layer.tables[squares])
                                    .add_const_input(layer.gradient)
                                    .build();
  elements.for_each([&](char** starts, const std::int64_t*, std::int64_t count) {
    const auto run = [&](int i) { return std::span(reinterpret_cast<float*>(starts[i]), count); };
    apply_update(update, run(3), run(weights), run(means), run(squares));
  });
}

}  // namespace brood::nn::ranks
