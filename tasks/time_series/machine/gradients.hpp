// The derivatives of the formulas in cells.hpp, for one sequence at one step.
#pragma once

#include "nn/vectors.hpp"
#include "tasks/time_series/graphs/cells.hpp"
#include "tasks/time_series/machine/program.hpp"

namespace brood::series {

/// A float as a cell's `Number`.
struct Real {
  static Real squash(Real x) {
    apply_tanh(x.value);
    return x;
  }
  static Real gate(Real x) { return squash(x * 0.5F) * 0.5F + 0.5F; }

  Real(float number) : value(number) {}
  friend Real operator+(Real a, Real b) { return a.value + b.value; }
  friend Real operator-(Real a, Real b) { return a.value - b.value; }
  friend Real operator*(Real a, Real b) { return a.value * b.value; }

  float value;
};

/// Passes the loss's gradient back through a cell. It works the gates out again, which is quicker
/// than keeping them.
class CellGradients : CellStep<Real> {
 public:
  /// The gradients of the cell's weights are added to `sequence` of `weight_gradients`.
  CellGradients(const CellStep<Real>& step, Block* weight_gradients, std::size_t sequence)
      : CellStep(step), weight_gradients_(weight_gradients), sequence_(sequence) {}

  /// `gradient` is that of the cell's `value`.
  void through(Cell cell, Real value, Real gradient) {
    if (cell == Cell::output || cell == Cell::simple) {
      of_x = cell == Cell::simple ? gradient * squash_derivative(value) : gradient;
      add(0, of_x);
    } else if (cell == Cell::elman || cell == Cell::jordan) {
      of_x = gradient * squash_derivative(value);
      of_s = of_x * w[0];
      add(0, of_x * s);
      add(1, of_x);
    } else if (cell == Cell::delta) {
      through_delta(gradient * squash_derivative(value));
    } else {
      through_gated(cell, gradient);
    }
  }

  /// Gives the gradient of the memory `before` the step, from that of the memory `after` it.
  Real through_lstm(Real gradient, Real before, Real after, Real memory_gradient) {
    const Real forget = Real::gate(lin(0, s));
    const Real admit = Real::gate(lin(1, s));
    const Real candidate = Real::squash(lin(2, s));
    const Real emit = Real::gate(lin(3, s));
    const Real shown = Real::squash(after);
    const Real total = memory_gradient + gradient * emit * squash_derivative(shown);
    of_s = through_lin(0, s, total * before * gate_derivative(forget));
    of_s = of_s + through_lin(1, s, total * candidate * gate_derivative(admit));
    of_s = of_s + through_lin(2, s, total * admit * squash_derivative(candidate));
    of_s = of_s + through_lin(3, s, gradient * shown * gate_derivative(emit));
    return total * forget;
  }

  Real of_x = 0;
  Real of_s = 0;

 private:
  static Real squash_derivative(Real value) { return 1 - value * value; }
  static Real gate_derivative(Real value) { return value - value * value; }

  void add(std::size_t weight, Real gradient) {
    weight_gradients_[weight][sequence_] += gradient.value;
  }

  /// Gives the gradient of `state`.
  Real through_lin(std::size_t k, Real state, Real gradient) {
    add(3 * k, gradient * x);
    add(3 * k + 1, gradient * state);
    add(3 * k + 2, gradient);
    of_x = of_x + gradient * w[3 * k];
    return gradient * w[3 * k + 1];
  }

  /// UGRNN, MGU and GRU keep a share of the state, and take the rest from a candidate that sees
  /// another share of it.
  void through_gated(Cell cell, Real gradient) {
    const Real first = Real::gate(lin(0, s));
    const Real kept = cell == Cell::mgu ? 1 - first : first;
    const Real seen = cell == Cell::gru ? Real::gate(lin(1, s)) : cell == Cell::mgu ? first : 1;
    const std::size_t last = cell == Cell::gru ? 2 : 1;
    const Real candidate = Real::squash(lin(last, seen * s));
    const Real of_part =
        through_lin(last, seen * s, gradient * (1 - kept) * squash_derivative(candidate));
    const Real of_kept = gradient * (s - candidate);
    const Real of_first = cell == Cell::mgu ? of_part * s - of_kept : of_kept;
    of_s = gradient * kept + of_part * seen + through_lin(0, s, of_first * gate_derivative(first));
    if (cell == Cell::gru) of_s = of_s + through_lin(1, s, of_part * s * gate_derivative(seen));
  }

  void through_delta(Real gradient) {
    const Real candidate = delta_candidate();
    const Real kept = Real::gate(x + w[5]);
    const Real of_gate = gradient * (s - candidate) * gate_derivative(kept);
    const Real of_sum = gradient * (1 - kept) * squash_derivative(candidate);
    const Real of_recalled = of_sum * (x * w[1] + w[2]);
    const Real recalled = s * w[0];
    add(0, of_recalled * s);
    add(1, of_sum * recalled * x);
    add(2, of_sum * recalled);
    add(3, of_sum * x);
    add(4, of_sum);
    add(5, of_gate);
    of_x = of_gate + of_sum * (recalled * w[1] + w[3]);
    of_s = gradient * kept + of_recalled * w[0];
  }

  Block* weight_gradients_;
  std::size_t sequence_;
};

}  // namespace brood::series
