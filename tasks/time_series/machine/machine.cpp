#include "tasks/time_series/machine/machine.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "tasks/time_series/machine/gradients.hpp"
#include "tasks/time_series/machine/lanes.hpp"

namespace brood::series {
namespace {

using Step = Program::Step;

/// Everything in the loop is inlined, so that the compiler turns it into vector instructions.
void for_each_sequence(const auto& work) {
#pragma omp simd
  for (std::size_t sequence = 0; sequence < sequences; ++sequence) work(sequence);
}

/// Calls `work` with the cell as a constant.
template <Cell First = Cell::output>
void with_cell(Cell cell, const auto& work) {
  if (cell == First) {
    work(std::integral_constant<Cell, First>());
  } else if constexpr (First != Cell::lstm) {
    with_cell<Cell{static_cast<int>(First) + 1}>(cell, work);
  }
}

std::ptrdiff_t offset_of(const Program::Link& link, const Program& program) {
  return link.slot - std::ptrdiff_t{link.delay} * program.slots;
}

void step_forward(const Program& program, const Step& step, Block* now) {
  Lanes sum{};
  for (const Program::Link& link : step.links)
    sum = sum + Lanes::of(now[offset_of(link, program)]) * program.weights[link.weight];
  sum.store(now[step.sum()]);
  const Block* before = now - program.slots;
  with_cell(step.cell, [&](auto cell) {
    Lanes memory = cell == Cell::lstm ? Lanes::of(before[step.memory()]) : Lanes{};
    const CellStep<Lanes> formula{&program.weights[step.first_weight], sum,
                                  Lanes::of(before[step.state])};
    formula.value(cell, memory).store(now[step.slot]);
    if (cell == Cell::lstm) memory.store(now[step.memory()]);
  });
}

void step_back(const Program& program, const Step& step, const Block* now, Block* gradients,
               Block* weight_gradients) {
  const Block* before = now - program.slots;
  Block* gradients_before = gradients - program.slots;
  const float* weights = &program.weights[step.first_weight];
  Block* own_weight_gradients = weight_gradients + step.first_weight;
  Block of_sum;
  with_cell(step.cell, [&, slot = step.slot, sum = step.sum(), state = step.state,
                        memory = step.memory()](auto cell) {
    for_each_sequence([&](std::size_t sequence) {
      CellGradients back({weights, now[sum][sequence], before[state][sequence]},
                         own_weight_gradients, sequence);
      if (cell == Cell::lstm) {
        gradients_before[memory][sequence] =
            back.through_lstm(gradients[slot][sequence], before[memory][sequence],
                              now[memory][sequence], gradients[memory][sequence])
                .value;
      } else {
        back.through(cell, now[slot][sequence], gradients[slot][sequence]);
      }
      of_sum[sequence] = back.of_x.value;
      if (has_state(cell)) gradients_before[state][sequence] += back.of_s.value;
    });
  });
  for (const Program::Link& link : step.links) {
    const Block& source = now[offset_of(link, program)];
    Block& of_weight = weight_gradients[link.weight];
    for_each_sequence(
        [&](std::size_t sequence) { of_weight[sequence] += of_sum[sequence] * source[sequence]; });
    if (link.slot < program.inputs) continue;
    Block& of_source = gradients[offset_of(link, program)];
    const float weight = program.weights[link.weight];
    for_each_sequence(
        [&](std::size_t sequence) { of_source[sequence] += weight * of_sum[sequence]; });
  }
}

/// In the sequences that must forget it. `now` is the row after the warm-up, of values or
/// gradients.
void forget_warm_up(const Program& program, const Batch& batch, Block* now) {
  if (!batch.keeps_warm_up) return;
  for (std::ptrdiff_t row = -warm_up; row < 0; ++row) {
    for (int slot = program.inputs; slot < program.slots; ++slot) {
      Block& block = now[row * program.slots + slot];
      (Lanes::of(block) * Lanes::of(*batch.keeps_warm_up)).store(block);
    }
  }
}

BROOD_FOR_EACH_FAMILY
Block run_forward(const Program& program, const Batch& batch, Block* now) {
  Lanes squares{};
  const Block* input = batch.inputs.data();
  const Block* target = batch.targets.data();
  const Block* scored = batch.scored.data();
  for (int row = 1; row <= batch.rows; ++row) {
    for (int i = 0; i < program.inputs; ++i) Lanes::of(*input++).store(now[i]);
    for (const Step& step : program.steps) step_forward(program, step, now);
    for (int i = 0; i < program.outputs; ++i) {
      const Lanes error =
          Lanes::of(*scored++) * (Lanes::of(now[program.inputs + i]) - Lanes::of(*target++));
      squares = squares + error * error;
    }
    now += program.slots;
    if (row == warm_up) forget_warm_up(program, batch, now);
  }
  Block sums;
  squares.store(sums);
  return sums;
}

/// Gives half the gradients of the summed squares.
BROOD_FOR_EACH_FAMILY
void run_back(const Program& program, const Batch& batch, const Block* values, Block* gradients,
              Block* weight_gradients) {
  for (std::ptrdiff_t row = batch.rows - 1; row >= 0; --row) {
    const Block* now = values + row * program.slots;
    Block* gradients_now = gradients + row * program.slots;
    for (int i = 0; i < program.outputs; ++i) {
      const Block& scored = batch.scored[row * program.outputs + i];
      const Block& target = batch.targets[row * program.outputs + i];
      const int slot = program.inputs + i;
      for_each_sequence([&](std::size_t sequence) {
        gradients_now[slot][sequence] +=
            scored[sequence] * (now[slot][sequence] - target[sequence]);
      });
    }
    for (const Step& step : program.steps | std::views::reverse)
      step_back(program, step, now, gradients_now, weight_gradients);
    if (row == warm_up) forget_warm_up(program, batch, gradients_now);
  }
}

double total(const Block& block) { return std::reduce(block.begin(), block.end(), 0.0); }

}  // namespace

Machine::Machine(const Program& program)
    : program_(program), values_(start_of(warm_up + batch_rows)) {}

double Machine::forward(const Batch& batch) {
  if (batch.starts) {
    std::fill_n(values_.begin(), start_of(0), Block{});
  } else {
    for (const auto [slot, delay] : program_.state)
      values_[start_of(-delay) + slot] = values_[start_of(last_rows_ - delay) + slot];
  }
  last_rows_ = batch.rows;
  return total(run_forward(program_, batch, &values_[start_of(0)]));
}

Machine::State Machine::state() const {
  State state;
  for (const auto [slot, delay] : program_.state) {
    if (slot >= program_.inputs) state.push_back(values_[start_of(last_rows_ - delay) + slot]);
  }
  return state;
}

void Machine::set_state(const State& state) {
  for (auto next = state.begin(); const auto [slot, delay] : program_.state) {
    if (slot >= program_.inputs) values_[start_of(last_rows_ - delay) + slot] = *next++;
  }
}

std::vector<float> Machine::gradient(const Batch& batch) {
  gradients_.assign(values_.size(), {});
  std::vector<Block> weight_gradients(program_.weights.size());
  run_back(program_, batch, &values_[start_of(0)], &gradients_[start_of(0)],
           weight_gradients.data());
  std::vector<float> gradient;
  gradient.reserve(weight_gradients.size());
  for (const Block& gradients : weight_gradients)
    gradient.push_back(
        static_cast<float>(2 * total(gradients) / batch.scored_rows / program_.outputs));
  return gradient;
}

}  // namespace brood::series
