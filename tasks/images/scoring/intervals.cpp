#include "tasks/images/scoring/intervals.hpp"

#include <algorithm>

#include "datasets/remarks.hpp"

namespace brood::images {
namespace {

constexpr std::size_t draws = 400;
constexpr std::size_t runs_per_stratum = 30;

void add_drawn(const Selection& members, Random& random, Selection& drawn) {
  const std::size_t runs = std::min(runs_per_stratum, members.size());
  for (std::size_t left = runs; left > 0; --left) {
    const std::size_t run = random.below(runs);
    for (std::size_t i = run * members.size() / runs; i < (run + 1) * members.size() / runs; ++i)
      drawn.push_back(members[i]);
  }
}

/// A handful of examples, or nothing but hits, give a bootstrap too little to vary. The interval
/// then also covers Wilson's for a share of so many examples.
void widen_share(Interval& interval, const std::vector<ClassCount>& counts,
                 const Selection& classes) {
  const auto is_handful = [&](std::size_t i) { return counts[i].is_handful(); };
  if (interval.low < interval.high && std::ranges::none_of(classes, is_handful)) return;
  double present = 0;
  double inverses = 0;
  for (const std::size_t i : classes) {
    if (counts[i].count == 0) continue;
    ++present;
    inverses += 1 / static_cast<double>(counts[i].count);
  }
  if (present == 0) return;
  // A mean over the classes varies as a share of `present² / inverses` examples does.
  const double doubt = 1.96 * 1.96 * inverses / (present * present);
  const double share = interval.value;
  const double centre = (share + doubt / 2) / (1 + doubt);
  const double reach = std::sqrt(doubt * (share * (1 - share) + doubt / 4)) / (1 + doubt);
  interval.low = std::min(interval.low, std::max(centre - reach, 0.0));
  interval.high = std::max(interval.high, std::min(centre + reach, 1.0));
}

}  // namespace

Intervals intervals_of(const Scores& scores) {
  const std::vector<Selection> strata = scores.strata();
  Random random(1);
  std::map<std::string, std::vector<double>> values;
  for (std::size_t draw = 0; draw < draws; ++draw) {
    Selection drawn;
    for (const Selection& members : strata) add_drawn(members, random, drawn);
    const Json metrics = scores.metrics_of(drawn);
    for (const auto& [name, value] : metrics.items()) {
      if (!value.is_null()) values[name].push_back(value);
    }
  }

  const Json whole = scores.metrics();
  Intervals intervals;
  for (auto& [name, all] : values) {
    std::ranges::sort(all);
    const std::size_t tail = all.size() / 40;
    intervals[name] = {
        .value = whole.at(name), .low = all[tail], .high = all[all.size() - 1 - tail]};
  }
  const std::vector<ClassCount> counts = scores.counts();
  for (const auto& [name, classes] : scores.shares()) {
    if (intervals.contains(name)) widen_share(intervals[name], counts, classes);
  }
  return intervals;
}

std::string handfuls_in(const Scores& scores) {
  std::vector<std::string> handfuls;
  for (const ClassCount& one : scores.counts()) {
    if (one.is_handful()) handfuls.push_back(fmt::format("{} {}", one.count, one.noun));
  }
  return handfuls.empty() ? "" : datasets::first_few(handfuls, 5);
}

}  // namespace brood::images
