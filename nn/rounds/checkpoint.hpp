// A training between two rounds, and what one round is to do.
#pragma once

#include <algorithm>
#include <optional>

#include "nn/network.hpp"

namespace brood::nn {

/// A round starts from a checkpoint, and gives its change in the same form: there `weights` are the
/// differences from the start, and `steps` are the round's own.
struct Checkpoint {
  /// Throws `Error` unless the file is whole and all its numbers are finite.
  static Checkpoint unpack(std::string_view bytes);
  /// Reads from the front of `bytes`.
  static Checkpoint take(std::string_view& bytes);
  std::string pack() const;

  Parameters parameters;
  std::vector<float> moments = {};  // The optimiser's. Empty before the first step.
  std::int64_t steps = 0;           // Of the optimiser.
};

struct RoundPlan {
  // A round ends at the first of these two.
  std::optional<double> seconds = {};
  std::optional<std::int64_t> samples = {};
  /// The learning rate at the round's start and at its end, as shares of the genome's.
  double first_rate = 1;
  double last_rate = 1;
  /// How many samples the whole training is expected to have. Weight decay follows from that.
  double length = 0;
  std::uint64_t seed = 0;
};

/// The learning rate is steady until this share of a budget is left, and then falls evenly to 0.
constexpr double decay_share = 0.5;

/// As a share of the genome's rate. A training without a budget always has all of that left.
inline double rate_with_left(double share_of_budget) {
  return std::clamp(share_of_budget / decay_share, 0.0, 1.0);
}

}  // namespace brood::nn
