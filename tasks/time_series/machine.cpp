#include "tasks/time_series/machine.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "tasks/time_series/slopes.hpp"

namespace brood::series {
namespace {

using Step = Program::Step;

/// Everything in the loop is inlined, so that the compiler turns it into vector instructions.
void for_each_lane(const auto& work) {
#pragma omp simd
  for (std::size_t lane = 0; lane < sequences; ++lane) work(lane);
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
  Block sum{};
  for (const Program::Link& link : step.links) {
    const Block& source = now[offset_of(link, program)];
    const float weight = program.weights[link.weight];
    for_each_lane([&](std::size_t lane) { sum[lane] += weight * source[lane]; });
  }
  const Block* before = now - program.slots;
  const float* weights = &program.weights[step.first_weight];
  Block& kept_sum = now[step.sum()];
  for_each_lane([&](std::size_t lane) { kept_sum[lane] = sum[lane]; });
  with_cell(step.cell,
            [&, slot = step.slot, state = step.state, memory = step.memory()](auto cell) {
              for_each_lane([&](std::size_t lane) {
                Real remembered = cell == Cell::lstm ? before[memory][lane] : 0;
                const CellStep<Real> formula{weights, sum[lane], before[state][lane]};
                now[slot][lane] = formula.value(cell, remembered).value;
                if (cell == Cell::lstm) now[memory][lane] = remembered.value;
              });
            });
}

void step_back(const Program& program, const Step& step, const Block* now, Block* slopes,
               Block* weight_slopes) {
  const Block* before = now - program.slots;
  Block* slopes_before = slopes - program.slots;
  const float* weights = &program.weights[step.first_weight];
  Block* own_weight_slopes = weight_slopes + step.first_weight;
  Block of_sum;
  with_cell(step.cell, [&, slot = step.slot, sum = step.sum(), state = step.state,
                        memory = step.memory()](auto cell) {
    for_each_lane([&](std::size_t lane) {
      Slopes back({weights, now[sum][lane], before[state][lane]}, own_weight_slopes, lane);
      if (cell == Cell::lstm) {
        slopes_before[memory][lane] = back.through_lstm(slopes[slot][lane], before[memory][lane],
                                                        now[memory][lane], slopes[memory][lane])
                                          .value;
      } else {
        back.through(cell, now[slot][lane], slopes[slot][lane]);
      }
      of_sum[lane] = back.of_x.value;
      if (has_state(cell)) slopes_before[state][lane] += back.of_s.value;
    });
  });
  for (const Program::Link& link : step.links) {
    const Block& source = now[offset_of(link, program)];
    Block& of_weight = weight_slopes[link.weight];
    for_each_lane([&](std::size_t lane) { of_weight[lane] += of_sum[lane] * source[lane]; });
    if (link.slot < program.inputs) continue;
    Block& of_source = slopes[offset_of(link, program)];
    const float weight = program.weights[link.weight];
    for_each_lane([&](std::size_t lane) { of_source[lane] += weight * of_sum[lane]; });
  }
}

BROOD_FOR_EACH_FAMILY
Block run_forward(const Program& program, const Batch& batch, Block* now) {
  Block squares{};
  const Block* input = batch.inputs.data();
  const Block* target = batch.targets.data();
  for (const Block& scored : batch.scored) {
    for (int i = 0; i < program.inputs; ++i, ++input)
      for_each_lane([&](std::size_t lane) { now[i][lane] = (*input)[lane]; });
    for (const Step& step : program.steps) step_forward(program, step, now);
    for (int i = 0; i < program.outputs; ++i, ++target) {
      const Block& output = now[program.inputs + i];
      for_each_lane([&](std::size_t lane) {
        const float error = scored[lane] * (output[lane] - (*target)[lane]);
        squares[lane] += error * error;
      });
    }
    now += program.slots;
  }
  return squares;
}

/// Gives half the slopes of the summed squares.
BROOD_FOR_EACH_FAMILY
void run_back(const Program& program, const Batch& batch, const Block* values, Block* slopes,
              Block* weight_slopes) {
  for (std::ptrdiff_t row = batch.rows - 1; row >= 0; --row) {
    const Block* now = values + row * program.slots;
    Block* slopes_now = slopes + row * program.slots;
    const Block& scored = batch.scored[row];
    for (int i = 0; i < program.outputs; ++i) {
      const Block& target = batch.targets[row * program.outputs + i];
      const int slot = program.inputs + i;
      for_each_lane([&](std::size_t lane) {
        slopes_now[slot][lane] += scored[lane] * (now[slot][lane] - target[lane]);
      });
    }
    for (const Step& step : program.steps | std::views::reverse)
      step_back(program, step, now, slopes_now, weight_slopes);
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

std::vector<float> Machine::gradient(const Batch& batch) {
  slopes_.assign(values_.size(), {});
  std::vector<Block> weight_slopes(program_.weights.size());
  run_back(program_, batch, &values_[start_of(0)], &slopes_[start_of(0)], weight_slopes.data());
  std::vector<float> gradient;
  gradient.reserve(weight_slopes.size());
  for (const Block& slopes : weight_slopes)
    gradient.push_back(
        static_cast<float>(2 * total(slopes) / batch.scored_rows / program_.outputs));
  return gradient;
}

}  // namespace brood::series
