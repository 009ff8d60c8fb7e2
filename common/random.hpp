// A seeded generator (SplitMix64) whose draws are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

namespace brood {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// One of many independent generators of a seed.
  Random(std::uint64_t seed, std::uint64_t stream)
      : state_(Random(Random(seed).next() ^ stream).next()) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::size_t below(std::size_t count) { return next() % count; }

  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }

  double log_uniform(double low, double high) {
    return std::exp(uniform(std::log(low), std::log(high)));
  }

  double normal() { return normal_pair().first; }

  void add_noise(std::span<double> values, double deviation) {
    for (std::size_t i = 0; i < values.size(); i += 2) {
      const auto [first, second] = normal_pair();
      values[i] += deviation * first;
      if (i + 1 < values.size()) values[i + 1] += deviation * second;
    }
  }

  bool chance(double probability) { return uniform() < probability; }

  template <class Range>
  const auto& pick(const Range& range) {
    return range[below(std::size(range))];
  }

  /// An index, drawn in proportion to its weight. At least one weight must be positive.
  std::size_t weighted(std::span<const double> weights) {
    double rest = uniform(0, std::accumulate(weights.begin(), weights.end(), 0.0));
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && rest >= 0; ++i) {
      if (weights[i] > 0) chosen = i;
      rest -= weights[i];
    }
    return chosen;
  }

  template <class Range>
  void shuffle(Range& range) {
    for (std::size_t i = std::size(range); i > 1; --i) std::swap(range[i - 1], range[below(i)]);
  }

 private:
  /// Marsaglia's polar method.
  std::pair<double, double> normal_pair() {
    while (true) {
      const double x = uniform(-1, 1);
      const double y = uniform(-1, 1);
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      return {x * factor, y * factor};
    }
  }

  std::uint64_t state_;
};

}  // namespace brood
