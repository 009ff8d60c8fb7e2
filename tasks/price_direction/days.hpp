// Trading days as a network sees them, and the reward that it earns on them.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace brood::prices {

/// The network has these many inputs, one hidden layer with tanh, and an output for each `Move`.
constexpr std::size_t window = 50;
enum Move { up, down, stay, move_count };

/// Each hidden unit has a weight for each input, oldest first, a bias and a weight for each output.
/// The outputs' biases follow the last unit.
constexpr std::size_t weights_per_unit = window + 1 + move_count;
constexpr std::size_t weight_count(std::size_t hidden) {
  return hidden * weights_per_unit + move_count;
}

class Days {
 public:
  /// The days from `first` to the last but one are scored. Differences are divided by `scale`.
  static std::string pack(const std::vector<double>& closes, std::size_t first, double scale);
  explicit Days(std::string_view packed);

  std::size_t size() const { return moves_.size(); }
  /// The share of the days on which the network's largest output is the next close's move.
  double reward(std::span<const float> weights) const;
  /// That of always answering "stay".
  double stay_reward() const;

 private:
  std::vector<float> differences_;  // A day's inputs are the `window` from its index on.
  std::vector<Move> moves_;
};

}  // namespace brood::prices
