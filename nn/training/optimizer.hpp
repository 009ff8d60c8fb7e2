// The six optimisers, with Keras's constants. Everything that brood trains by gradients uses them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace brood::nn {

enum class Optimizer { adadelta, adam, adamax, nadam, rmsprop, sgd };

constexpr float optimizer_epsilon = 1e-7F;
constexpr float adam_beta1 = 0.9F;
constexpr float adam_beta2 = 0.999F;
constexpr float adadelta_rho = 0.95F;
constexpr float rmsprop_rho = 0.9F;

struct Update {
  Optimizer optimizer = Optimizer::sgd;
  /// What decoupled weight decay leaves of each weight.
  float kept = 1;
  /// The learning rate with its bias corrections, for the gradient and for the momentum.
  float gradient_rate = 0;
  float momentum_rate = 0;
  float variance_correction = 1;
};

/// Counts the steps of one training.
class Updates {
 public:
  Updates(Optimizer optimizer, double weight_decay)
      : optimizer_(optimizer), weight_decay_(weight_decay) {}

  Update next(double rate) {
    ++step_;
    const double first = 1 - std::pow(adam_beta1, step_);
    const double second = 1 - std::pow(adam_beta2, step_);
    Update update{.optimizer = optimizer_, .kept = static_cast<float>(1 - rate * weight_decay_)};
    if (optimizer_ == Optimizer::adam) {
      update.momentum_rate = static_cast<float>(rate * std::sqrt(second) / first);
    } else if (optimizer_ == Optimizer::adamax) {
      update.momentum_rate = static_cast<float>(rate / first);
    } else if (optimizer_ == Optimizer::nadam) {
      const auto momentum = [](int step) { return adam_beta1 * (1 - 0.5 * std::pow(0.96, step)); };
      momenta_ *= momentum(step_);
      const double coming = momentum(step_ + 1);
      update.gradient_rate = static_cast<float>(rate * (1 - momentum(step_)) / (1 - momenta_));
      update.momentum_rate = static_cast<float>(rate * coming / (1 - momenta_ * coming));
      update.variance_correction = static_cast<float>(1 / second);
    } else {
      update.gradient_rate = static_cast<float>(rate);
    }
    return update;
  }

  /// Goes on from so many steps, with another weight decay.
  void resume(std::int64_t steps, double weight_decay) {
    *this = Updates(optimizer_, weight_decay);
    constexpr std::int64_t until_corrections_end = 10'000;
    while (step_ < std::min(steps, until_corrections_end)) next(0);
  }

 private:
  Optimizer optimizer_;
  double weight_decay_;
  int step_ = 0;
  double momenta_ = 1;  // The product of Nadam's momenta so far.
};

/// All four spans are as long. The moments start as zeros.
void apply_update(const Update& update, std::span<const float> gradients, std::span<float> weights,
                  std::span<float> first_moment, std::span<float> second_moment);

/// Neighbouring weights that an optimiser treats alike.
struct WeightGroup {
  std::size_t count = 0;
  float share_of_rate = 1;
  bool decays = true;
};

/// All that one training's optimiser remembers between its steps.
class OptimizerState {
 public:
  /// The groups follow each other, and cover all weights.
  OptimizerState(Optimizer optimizer, double weight_decay, std::vector<WeightGroup> groups);
  OptimizerState(Optimizer optimizer, double weight_decay, std::size_t weight_count)
      : OptimizerState(optimizer, weight_decay, std::vector{WeightGroup{.count = weight_count}}) {}

  void step(std::span<float> weights, std::span<const float> gradients, double rate);

  void resume(std::int64_t steps, double weight_decay) { updates_.resume(steps, weight_decay); }
  /// For a checkpoint to read and to set.
  std::vector<std::span<float>> moments() { return {first_moment_, second_moment_}; }

 private:
  Updates updates_;
  std::vector<WeightGroup> groups_;
  std::vector<float> first_moment_;
  std::vector<float> second_moment_;
};

}  // namespace brood::nn
