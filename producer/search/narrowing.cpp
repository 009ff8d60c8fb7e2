#include "producer/search/narrowing.hpp"

#include "producer/search/replicas.hpp"

namespace brood::producer {
namespace {

// The network is at its widest until the first share of the plan, and has its own widths from the
// second on.
constexpr double narrows_from = 0.4;
constexpr double narrows_until = 0.6;
constexpr double steps_between = 4;

/// Without a deadline, a narrowing has at least so many times the samples of the leader's first
/// training.
constexpr double least_length = 24;
/// Validations and new candidates would use up a smaller budget of evaluations before the end.
constexpr std::int64_t least_evaluations = 40;

}  // namespace

std::optional<Narrowing> Narrowing::plan(const ConvolutionalProblem& problem,
                                         const Contender& first, std::int64_t samples,
                                         const Remaining& remaining) {
  const auto own = static_cast<double>(first.own_samples);
  const auto so_far = static_cast<double>(samples);
  const bool has_deadline = std::isfinite(remaining.seconds);
  const double slot_seconds = std::min(remaining.slots, Replicas::most) * remaining.seconds;
  const double length = has_deadline ? own * slot_seconds / std::max(first.seconds, 0.01)
                                     : std::max(least_length * own, 2 * so_far);
  if (length < 2 * so_far || remaining.evaluations < least_evaluations) return std::nullopt;
  const double widest = problem.widening_for(first.candidate.genome.tree(), length / own);
  if (widest <= 1) return std::nullopt;
  return Narrowing{.widest = widest,
                   .seconds = has_deadline ? remaining.seconds : 0,
                   .first_sample = samples,
                   .length = length};
}

double Narrowing::progress(std::int64_t samples, const Remaining& remaining) const {
  const double by_samples = static_cast<double>(samples - first_sample) / length;
  if (!std::isfinite(remaining.seconds)) return by_samples;
  // The deadline may have been set or moved since the plan was made.
  if (remaining.seconds > seconds) return std::max(by_samples, 1 - remaining.share_of_time);
  return 1 - remaining.seconds / seconds;
}

double Narrowing::widening_at(double progress) const {
  const double done = (progress - narrows_from) / (narrows_until - narrows_from);
  const double steps = std::clamp(std::floor(done * steps_between) + 1, 0.0, steps_between + 1);
  return std::pow(widest, 1 - steps / (steps_between + 1));
}

bool Narrowing::is_over(std::int64_t samples, const Remaining& remaining) const {
  return std::isfinite(remaining.seconds) ? remaining.seconds > seconds
                                          : progress(samples, remaining) >= 1;
}

}  // namespace brood::producer
