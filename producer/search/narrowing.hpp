// The plan by which a leader first trains wider than the limit, and then narrows in steps.
#pragma once

#include "producer/search/contenders.hpp"

namespace brood::producer {

struct Narrowing {
  /// For a network that began as `first`, and has had `samples` by now. Empty if it had better
  /// keep its widths: too little of the budget is left, or it has had most of its training.
  static std::optional<Narrowing> plan(const ConvolutionalProblem& problem, const Contender& first,
                                       std::int64_t samples, const Remaining& remaining);

  /// From 0 to 1: by the time if the study has a deadline, and else by the samples.
  double progress(std::int64_t samples, const Remaining& remaining) const;
  /// How many times its own MACs the network should have.
  double widening_at(double progress) const;
  /// A further narrowing may begin, as this one has run its length or the deadline has moved.
  bool is_over(std::int64_t samples, const Remaining& remaining) const;

  double widest = 1;
  double seconds = 0;  // Its length in time. 0 if the study had no deadline.
  std::int64_t first_sample = 0;
  double length = 1;  // In samples.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Narrowing, widest, seconds, first_sample, length)
};

}  // namespace brood::producer
