#include "tasks/control/double_pole/episode.hpp"

namespace brood::poles {
namespace {

/// So that no network can balance by standing still.
constexpr double min_force = max_force / 256;

double logistic(double sum) { return 1 / (1 + std::exp(-sum)); }

}  // namespace

bool Episode::step() {
  const double wish = max_force * (2 * output() - 1);
  force_ = std::copysign(std::max(std::abs(wish), min_force), wish);
  cart_.step(state_, force_);
  if (Cart::has_failed(state_)) return false;
  ++steps_;
  return true;
}

bool Episode::lasts(int steps) {
  while (steps_ < steps) {
    if (!step()) return false;
  }
  return true;
}

double Episode::output() {
  const int neurons = team_.hidden[0];
  const std::vector<float>& scales = wiring_.input_scales;
  const std::size_t stride = state_.size() / scales.size();  // 2 passes over the velocities.
  const auto weights_of = [&](int neuron) {
    return &team_.weights[neuron * wiring_.neuron_size(neurons)];
  };
  // NOLINTNEXTLINE(*-member-init): clearing them would take longer than the network does.
  std::array<double, control::max_hidden> drives, sums;
  for (int i = 0; i < neurons; ++i) {
    const float* weights = weights_of(i);
    drives[i] = control::bias_input * weights[scales.size()];
    for (std::size_t input = 0; input < scales.size(); ++input)
      drives[i] += weights[input] * (scales[input] * state_[stride * input]);
  }
  if (!wiring_.recurrent) {
    double sum = 0;
    for (int i = 0; i < neurons; ++i) sum += weights_of(i)[wiring_.inputs()] * logistic(drives[i]);
    return logistic(sum);
  }
  for (int pass = 0; pass < control::settling_passes; ++pass) {
    for (int i = 0; i < neurons; ++i) {
      const float* weights = weights_of(i) + wiring_.inputs();
      sums[i] = std::inner_product(weights, weights + neurons, activations_.begin(), drives[i]);
    }
    for (int i = 0; i < neurons; ++i) activations_[i] = logistic(sums[i]);
  }
  return activations_[0];
}

}  // namespace brood::poles
