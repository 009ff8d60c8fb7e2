// The kinds of node in a recurrent graph, and what each computes in one step.
#pragma once

#include <array>
#include <string_view>

namespace brood::series {

enum class Cell { input, output, simple, elman, jordan, ugrnn, mgu, delta, gru, lstm };

struct CellKind {
  std::string_view name;
  int weights;
};
constexpr std::array<CellKind, 10> cell_kinds{{{"input", 0},
                                               {"output", 1},
                                               {"simple", 1},
                                               {"elman", 2},
                                               {"jordan", 2},
                                               {"ugrnn", 6},
                                               {"mgu", 6},
                                               {"delta", 6},
                                               {"gru", 9},
                                               {"lstm", 12}}};
constexpr int max_cell_weights = 12;

constexpr const CellKind& kind_of(Cell cell) {
  return cell_kinds.at(static_cast<std::size_t>(cell));
}
constexpr bool is_hidden(Cell cell) { return cell >= Cell::simple; }
constexpr bool has_state(Cell cell) { return cell > Cell::simple; }

/// A cell's formula, for floats as the machine runs it, or for the tensors of an exported graph.
/// A `Number` has arithmetic, `squash` for tanh and `gate` for the logistic function.
template <class Number>
struct CellStep {
  /// The `k`th weighted sum of the input and a state.
  Number lin(std::size_t k, const Number& state) const {
    return x * w[3 * k] + state * w[3 * k + 1] + w[3 * k + 2];
  }
  Number delta_candidate() const {
    return Number::squash(s * w[0] * (x * w[1] + w[2]) + x * w[3] + w[4]);
  }

  /// Only an LSTM reads and writes `memory`.
  Number value(Cell cell, Number& memory) const {
    const auto blend = [](const Number& from, const Number& to, const Number& share) {
      return from + (to - from) * Number::gate(share);
    };
    switch (cell) {
      case Cell::simple:
        return Number::squash(x + w[0]);
      case Cell::elman:
      case Cell::jordan:
        return Number::squash(x + s * w[0] + w[1]);
      case Cell::ugrnn:
        return blend(Number::squash(lin(1, s)), s, lin(0, s));
      case Cell::mgu: {
        const Number forget = Number::gate(lin(0, s));
        return s + (Number::squash(lin(1, forget * s)) - s) * forget;
      }
      case Cell::delta:
        return Number::squash(blend(delta_candidate(), s, x + w[5]));
      case Cell::gru:
        return blend(Number::squash(lin(2, Number::gate(lin(1, s)) * s)), s, lin(0, s));
      case Cell::lstm:
        memory =
            Number::gate(lin(0, s)) * memory + Number::gate(lin(1, s)) * Number::squash(lin(2, s));
        return Number::gate(lin(3, s)) * Number::squash(memory);
      default:
        return x + w[0];
    }
  }

  const float* w;
  Number x;  // The weighted sum over its edges.
  Number s;  // Its own last value or, for a Jordan cell, that of the first output.
};

}  // namespace brood::series
