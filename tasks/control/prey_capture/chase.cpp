#include "tasks/control/prey_capture/chase.hpp"

#include <algorithm>

#include "nn/vectors.hpp"

namespace brood::prey {
namespace {

constexpr float half_side = side / 2.0F;

/// A place or an offset in each of eight chases, from -50 to 49. Floats hold those exactly.
struct Spot {
  [[gnu::always_inline]] void move(const FloatVector& east, const FloatVector& north) {
    x += east;
    y += north;
    for (FloatVector* value : {&x, &y}) {
      *value = *value >= half_side ? *value - side : *value;
      *value = *value < -half_side ? *value + side : *value;
    }
  }
  Cell cell(std::size_t episode) const {
    return {(static_cast<int>(x[episode]) + side) % side,
            (static_cast<int>(y[episode]) + side) % side};
  }

  FloatVector x{};
  FloatVector y{};
};

/// The shortest way from a predator to the prey.
struct Sight {
  [[gnu::always_inline]] Sight(const Spot& predator, const Spot& prey) : offset(prey) {
    offset.move(-predator.x, -predator.y);
    width = offset.x < 0 ? -offset.x : offset.x;
    height = offset.y < 0 ? -offset.y : offset.y;
  }

  Spot offset;
  FloatVector width{};
  FloatVector height{};
};

[[gnu::always_inline]] inline void apply_logistic(FloatVector& sum) {
  sum *= 0.5F;
  apply_tanh(sum);
  sum = 0.5F + 0.5F * sum;
}

/// All of it is inlined into `run_eight`, and so compiled for each processor.
class Board {
 public:
  [[gnu::always_inline]] Board(const Hunt& hunt, std::span<const Cell> starts) : hunt_(hunt) {
    for (std::size_t episode = 0; episode < starts.size(); ++episode) {
      prey_.x[episode] = static_cast<float>(starts[episode][0]);
      prey_.y[episode] = static_cast<float>(starts[episode][1]);
      running_[episode] = 1;
    }
    prey_.move(FloatVector{}, FloatVector{});
    for (int i = 0; i < hunt.wiring.agents; ++i)
      predators_[i].x += static_cast<float>(start_of_predator(i)[0]);
  }

  bool runs(std::size_t episode) const { return running_[episode] != 0; }

  double mean_distance(std::size_t episode) const {
    double sum = 0;
    for (const Spot& predator : predators()) {
      const Sight sight(predator, prey_);
      sum += sight.width[episode] + sight.height[episode];
    }
    return sum / hunt_.wiring.agents;
  }

  std::vector<Cell> frame(std::size_t episode) const {
    std::vector cells{prey_.cell(episode)};
    for (const Spot& predator : predators()) cells.push_back(predator.cell(episode));
    return cells;
  }

  /// Straight away from the nearest predator, along the longer side of the way between them.
  [[gnu::always_inline]] void flee() {
    FloatVector least = FloatVector{} + 2 * side;
    Spot away;
    for (const Spot& predator : predators()) {
      const Sight sight(predator, prey_);
      const auto nearer = sight.width + sight.height < least;
      const auto sideways = sight.width >= sight.height;
      const FloatVector along = sideways ? sight.offset.x : sight.offset.y;
      const FloatVector step = along < 0 ? -running_ : running_;
      least = nearer ? sight.width + sight.height : least;
      away.x = nearer ? (sideways ? step : 0) : away.x;
      away.y = nearer ? (sideways ? 0 : step) : away.y;
    }
    prey_.move(away.x, away.y);
    note_catches();
  }

  [[gnu::always_inline]] void pursue() {
    const float* weights = hunt_.team.weights.data();
    for (int i = 0; i < hunt_.wiring.agents; ++i) {
      const int neurons = hunt_.team.hidden[i];
      const Spot offset = Sight(predators_[i], prey_).offset;
      const Spot inputs{.x = offset.x * hunt_.wiring.input_scales[0],
                        .y = offset.y * hunt_.wiring.input_scales[1]};
      Outputs outputs{};
      hunt_.wiring.recurrent ? recur(weights, neurons, inputs, activations_[i], outputs)
                             : feed_forward(weights, neurons, inputs, outputs);
      take_largest(outputs, predators_[i]);
      weights += neurons * hunt_.wiring.neuron_size(neurons);
    }
    note_catches();
  }

 private:
  using Outputs = std::array<FloatVector, steps.size()>;
  using Activations = std::array<FloatVector, control::max_hidden>;

  std::span<const Spot> predators() const {
    return std::span(predators_).first(hunt_.wiring.agents);
  }

  [[gnu::always_inline]] static void feed_forward(const float* weights, int neurons,
                                                  const Spot& inputs, Outputs& outputs) {
    for (int i = 0; i < neurons; ++i, weights += 3 + steps.size()) {
      FloatVector unit =
          weights[0] * inputs.x + weights[1] * inputs.y + weights[2] * control::bias_input;
      apply_logistic(unit);
#pragma GCC unroll 5
      for (std::size_t output = 0; output < steps.size(); ++output)
        outputs[output] += weights[3 + output] * unit;
    }
  }

  [[gnu::always_inline]] static void recur(const float* all_weights, int neurons,
                                           const Spot& inputs, Activations& activations,
                                           Outputs& outputs) {
    for (int pass = 0; pass < control::settling_passes; ++pass) {
      const Activations before = activations;
      const float* weights = all_weights;
      for (int i = 0; i < neurons; ++i, weights += 3 + neurons) {
        FloatVector unit =
            weights[0] * inputs.x + weights[1] * inputs.y + weights[2] * control::bias_input;
        for (int other = 0; other < neurons; ++other) unit += weights[3 + other] * before[other];
        if (i < std::ssize(steps)) outputs[i] = unit;
        apply_logistic(unit);
        activations[i] = unit;
      }
    }
  }

  [[gnu::always_inline]] void take_largest(const Outputs& outputs, Spot& predator) const {
    FloatVector largest = FloatVector{} - HUGE_VALF;
    Spot step;
#pragma GCC unroll 5
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto larger = outputs[i] > largest;
      largest = larger ? outputs[i] : largest;
      step.x = larger ? static_cast<float>(steps[i][0]) : step.x;
      step.y = larger ? static_cast<float>(steps[i][1]) : step.y;
    }
    predator.move(step.x * running_, step.y * running_);
  }

  [[gnu::always_inline]] void note_catches() {
    for (const Spot& predator : predators())
      running_ = ((predator.x == prey_.x) & (predator.y == prey_.y)) ? 0 : running_;
  }

  Spot prey_;
  FloatVector running_{};  // 1 or 0.
  std::array<Spot, control::max_agents> predators_;
  std::array<Activations, control::max_agents> activations_{};
  const Hunt& hunt_;
};

BROOD_FOR_EACH_PROCESSOR void run_eight(const Hunt& hunt, std::span<const Cell> starts,
                                        std::span<Chase> chases) {
  alignas(sizeof(FloatVector)) Board board(hunt, starts);
  for (std::size_t episode = 0; episode < chases.size(); ++episode) {
    chases[episode] = {.first_distance = board.mean_distance(episode)};
    if (hunt.records) chases[episode].frames.push_back(board.frame(episode));
  }
  for (int move = 1; move <= max_moves && !std::ranges::all_of(chases, &Chase::caught); ++move) {
    if (move * hunt.pace % 10 < hunt.pace) board.flee();
    board.pursue();
    for (std::size_t episode = 0; episode < chases.size(); ++episode) {
      Chase& chase = chases[episode];
      if (chase.caught) continue;
      chase.moves = move;
      chase.caught = !board.runs(episode);
      if (hunt.records) chase.frames.push_back(board.frame(episode));
    }
  }
  for (std::size_t episode = 0; episode < chases.size(); ++episode)
    chases[episode].last_distance = board.mean_distance(episode);
}

}  // namespace

void Hunt::run(std::span<const Cell> starts, std::span<Chase> chases) const {
  for (std::size_t first = 0; first < starts.size(); first += vector_width) {
    const std::size_t count = std::min(vector_width, starts.size() - first);
    run_eight(*this, starts.subspan(first, count), chases.subspan(first, count));
  }
}

}  // namespace brood::prey
