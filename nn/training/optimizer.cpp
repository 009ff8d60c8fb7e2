#include "nn/training/optimizer.hpp"

#include "nn/training/fused/kernels.hpp"

namespace brood::nn {

void apply_update(const Update& update, std::span<const float> gradients, std::span<float> weights,
                  std::span<float> first_moment, std::span<float> second_moment) {
  fused::kernels().update(update, weights.size(), gradients.data(), weights.data(),
                          first_moment.data(), second_moment.data());
}

OptimizerState::OptimizerState(Optimizer optimizer, double weight_decay,
                               std::vector<WeightGroup> groups)
    : updates_(optimizer, weight_decay), groups_(std::move(groups)) {
  std::size_t count = 0;
  for (const WeightGroup& group : groups_) count += group.count;
  first_moment_.resize(count);
  second_moment_.resize(count);
}

void OptimizerState::step(std::span<float> weights, std::span<const float> gradients, double rate) {
  const Update usual = updates_.next(rate);
  for (std::size_t first = 0; const auto [count, share_of_rate, decays] : groups_) {
    Update update = usual;
    update.gradient_rate *= share_of_rate;
    update.momentum_rate *= share_of_rate;
    if (!decays) update.kept = 1;
    apply_update(update, gradients.subspan(first, count), weights.subspan(first, count),
                 std::span(first_moment_).subspan(first, count),
                 std::span(second_moment_).subspan(first, count));
    first += count;
  }
}

}  // namespace brood::nn
