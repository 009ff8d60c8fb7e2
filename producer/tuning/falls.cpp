#include "producer/tuning/falls.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace brood::producer {

std::optional<double> score_of_falls(const std::vector<double>& scores) {
  std::map<double, std::size_t> counts;
  for (const double score : scores) ++counts[score];
  if (counts.size() < 2) return std::nullopt;
  const auto [worst, worst_count] = *counts.begin();
  const auto others = std::next(counts.begin());
  const double gap = others->first - worst;
  const double range = counts.rbegin()->first - others->first;

  // Among scores that are otherwise all different, noise may take some below that of a fall.
  const auto lower_half = std::next(counts.begin(), (std::ssize(counts) + 1) / 2);
  const auto [usual, count] = *std::ranges::max_element(counts.begin(), lower_half, {},
                                                        [](auto one) { return one.second; });
  if (count > 2 && counts.size() > 4 && counts.size() - 1 == scores.size() - count) return usual;

  const auto is_whole = [](auto one) { return one.first == std::round(one.first); };
  const bool alone_is_whole = is_whole(*counts.begin()) && gap > range / 10 &&
                              std::ranges::none_of(others, counts.end(), is_whole);
  // On a coarse scale, such as marks from 1 to 5, the worst is repeated too, but only a step away.
  const double step = range / static_cast<double>(std::max<std::size_t>(counts.size() - 2, 1));
  const bool stands_apart =
      counts.size() > 3 && gap > (worst_count > 1 ? std::max(range / 3, 2 * step) : 3 * range);
  return alone_is_whole || stands_apart ? std::optional(worst) : std::nullopt;
}

}  // namespace brood::producer
