// A recurrent graph on libtorch's autograd, a tensor operation at a time. It is written from the
// graph and the cells' definitions, and shares nothing with the machine that it checks.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/autograd.h>

#include "nn/training/stock/tensors.hpp"
#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

class AutogradGraph {
 public:
  explicit AutogradGraph(Graph graph) : graph_(std::move(graph)) {}

  /// The mean squared error of a batch that starts its sequences, and its gradient.
  std::pair<double, std::vector<float>> learn(const Batch& batch) {
    const Tensor all = nn::tensor_of(graph_.weights()).requires_grad_();
    weights_ = all.unbind();
    values_.clear();
    memories_.assign(graph_.nodes.size(), zero_);
    Tensor loss = at::zeros({});
    const Block* input = batch.inputs.data();
    const Block* target = batch.targets.data();
    const Block* scored = batch.scored.data();
    for (int row = 0; row < batch.rows; ++row) {
      std::vector<Tensor>& now = values_.emplace_back();
      const Tensor* w = weights_.data();
      for (const Node& node : graph_.nodes) {
        now.push_back(node.cell == Cell::input ? tensor_of(*input++)
                      : node.enabled           ? value_of(node, w)
                                               : zero_);
        w += kind_of(node.cell).weights;
        if (node.cell == Cell::output)
          loss = loss + ((now.back() - tensor_of(*target++)).square() * tensor_of(*scored++)).sum();
      }
    }
    loss = loss / (batch.scored_rows * static_cast<double>(batch.targets.size()) / batch.rows);
    return {loss.item<double>(), nn::values_of(torch::autograd::grad({loss}, {all})[0])};
  }

 private:
  using Tensor = at::Tensor;

  static Tensor tensor_of(const Block& block) {
    return nn::tensor_of({block.begin(), block.end()});
  }

  Tensor past(std::size_t place, std::size_t delay) const {
    return delay < values_.size() ? values_[values_.size() - 1 - delay][place] : zero_;
  }

  Tensor value_of(const Node& node, const Tensor* w) {
    Tensor x = zero_;
    for (const Tensor* weight = &weights_.back() + 1 - graph_.edges.size();
         const Edge& edge : graph_.edges) {
      if (edge.enabled && edge.to == node.id)
        x = x + *weight * past(graph_.place_of(edge.from), edge.delay);
      ++weight;
    }
    const std::size_t own = graph_.place_of(node.id);
    const std::size_t output =
        std::ranges::find(graph_.nodes, Cell::output, &Node::cell) - graph_.nodes.begin();
    const Tensor s = past(node.cell == Cell::jordan ? output : own, 1);
    const auto lin = [&](std::size_t k, const Tensor& state) {
      return w[3 * k] * x + w[3 * k + 1] * state + w[3 * k + 2];
    };
    if (node.cell == Cell::output) return x + w[0];
    if (node.cell == Cell::simple) return (x + w[0]).tanh();
    if (node.cell == Cell::elman || node.cell == Cell::jordan) return (x + w[0] * s + w[1]).tanh();
    if (node.cell == Cell::delta) {
      const Tensor c = (w[1] * w[0] * s * x + w[2] * w[0] * s + w[3] * x + w[4]).tanh();
      const Tensor r = (x + w[5]).sigmoid();
      return ((1 - r) * c + r * s).tanh();
    }
    const Tensor g = lin(0, s).sigmoid();
    if (node.cell == Cell::ugrnn) return g * s + (1 - g) * lin(1, s).tanh();
    if (node.cell == Cell::mgu) return (1 - g) * s + g * lin(1, g * s).tanh();
    if (node.cell == Cell::gru) return g * s + (1 - g) * lin(2, lin(1, s).sigmoid() * s).tanh();
    memories_[own] = g * memories_[own] + lin(1, s).sigmoid() * lin(2, s).tanh();
    return lin(3, s).sigmoid() * memories_[own].tanh();
  }

  Graph graph_;
  Tensor zero_ = at::zeros({sequences});
  std::vector<Tensor> weights_;
  std::vector<std::vector<Tensor>> values_;  // [row][node]
  std::vector<Tensor> memories_;
};

}  // namespace brood::series
