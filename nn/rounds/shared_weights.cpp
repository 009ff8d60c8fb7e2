#include "nn/rounds/shared_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/errors.hpp"

namespace brood::nn {
namespace {

/// The mean of the replicas' changes has less noise than one change, but goes no further. So the
/// momentum lengthens it as far as they have cancelled out: to 2.5 times for four unrelated
/// changes, and not at all for one, or for changes that agree.
/// `agreement` is the mean's squared length over the mean of theirs.
double outer_momentum(double agreement, double rate) {
  constexpr double most = 0.8;
  constexpr double fades_below_rate = 0.2;
  return std::clamp(1 - std::pow(agreement, 2.0 / 3), 0.0, most) *
         std::min(1.0, rate / fades_below_rate);
}

/// The share of a round in the average, which thus spans about the last eighth of the training.
/// As the rate falls, the latest weights need less and less averaging.
double share_in_average(std::int64_t merges, double rate) {
  return std::max(8 / (static_cast<double>(merges) + 7), std::pow(1 - rate, 4));
}

double squared_length(const std::vector<float>& numbers) {
  return std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0);
}

void add_share(std::vector<float>& sum, const std::vector<float>& numbers, double share) {
  sum.resize(std::max(sum.size(), numbers.size()));
  for (std::size_t i = 0; i < numbers.size(); ++i) sum[i] += static_cast<float>(share) * numbers[i];
}

}  // namespace

SharedWeights::SharedWeights(const Parameters& first)
    : checkpoint_{.parameters = first}, velocity_(first.weights.size()), average_(first) {}

// The file is two checkpoints. The second holds the average, the velocity and the count of merges.
std::string SharedWeights::pack() const {
  return checkpoint_.pack() + Checkpoint{average_, velocity_, merges_}.pack();
}

SharedWeights SharedWeights::unpack(std::string_view bytes) {
  Checkpoint checkpoint = Checkpoint::take(bytes);
  auto [average, velocity, merges] = Checkpoint::unpack(bytes);
  const std::size_t count = checkpoint.parameters.weights.size();
  if (average.weights.size() != count || velocity.size() != count)
    throw Error("the checkpoint's parts differ in length");
  SharedWeights shared(average);
  shared.checkpoint_ = std::move(checkpoint);
  shared.velocity_ = std::move(velocity);
  shared.merges_ = merges;
  return shared;
}

bool SharedWeights::fits(const Checkpoint& change) const {
  const Parameters& own = checkpoint_.parameters;
  return change.steps > 0 && change.parameters.weights.size() == own.weights.size() &&
         change.parameters.statistics.size() == own.statistics.size() &&
         (checkpoint_.moments.empty() || change.moments.size() == checkpoint_.moments.size());
}

void SharedWeights::merge(std::span<const Checkpoint> changes, double rate) {
  double all_steps = 0;
  for (const Checkpoint& change : changes) all_steps += static_cast<double>(change.steps);
  Checkpoint mean;
  double squared_shares = 0;
  double squared_lengths = 0;
  for (const Checkpoint& change : changes) {
    const double share = static_cast<double>(change.steps) / all_steps;
    add_share(mean.parameters.weights, change.parameters.weights, share);
    add_share(mean.parameters.statistics, change.parameters.statistics, share);
    add_share(mean.moments, change.moments, share);
    squared_shares += share * share;
    squared_lengths += share * squared_length(change.parameters.weights);
  }
  const double agreement =
      squared_lengths > 0 ? squared_length(mean.parameters.weights) / squared_lengths : 1;
  const auto momentum = static_cast<float>(outer_momentum(agreement, rate));
  const auto share = static_cast<float>(share_in_average(++merges_, rate));
  std::vector<float>& weights = checkpoint_.parameters.weights;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const float change = mean.parameters.weights[i];
    velocity_[i] = momentum * velocity_[i] + change;
    weights[i] += change + momentum * velocity_[i];
    average_.weights[i] = std::lerp(average_.weights[i], weights[i], share);
  }
  average_.statistics = checkpoint_.parameters.statistics = std::move(mean.parameters.statistics);
  checkpoint_.moments = std::move(mean.moments);
  checkpoint_.steps += std::llround(all_steps * squared_shares);
}

}  // namespace brood::nn
