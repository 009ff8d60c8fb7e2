#include "producer/store/model_store.hpp"

#include <algorithm>

namespace brood::producer {
namespace {

bool holds(const std::vector<Kept>& kept, IndividualId id) {
  return std::ranges::count(kept, id, &Kept::id) > 0;
}

}  // namespace

KeepRule ModelStore::rule() const {
  KeepRule rule;
  if (kept_.size() >= fittest) rule.fitness_above = kept_[fittest - 1].fitness;
  for (const Kept& point : front()) rule.front.push_back(point.tradeoff.value_or(Tradeoff{}));
  return rule;
}

std::vector<IndividualId> ModelStore::add(const Kept& newcomer) {
  kept_.insert(std::ranges::upper_bound(kept_, newcomer.fitness, std::greater(), &Kept::fitness),
               newcomer);
  const std::vector<Kept> on_front = front();
  std::vector<IndividualId> discarded;
  for (std::size_t rank = fittest; rank < kept_.size(); ++rank) {
    if (!holds(on_front, kept_[rank].id)) discarded.push_back(kept_[rank].id);
  }
  std::erase_if(kept_, [&](const Kept& one) { return std::ranges::count(discarded, one.id) > 0; });
  return discarded;
}

bool ModelStore::has(IndividualId id) const { return holds(kept_, id); }

std::vector<Kept> ModelStore::front() const {
  std::vector<std::pair<Tradeoff, const Kept*>> points;
  for (const Kept& one : kept_) {
    if (one.tradeoff) points.emplace_back(*one.tradeoff, &one);
  }
  std::ranges::stable_sort(points, {}, [](const auto& point) {
    return std::pair(point.first.cost, -point.first.quality);
  });
  std::vector<Kept> front;
  double best_quality = -HUGE_VAL;
  for (const auto& [tradeoff, one] : points) {
    if (tradeoff.quality > best_quality) front.push_back(*one);
    best_quality = std::max(best_quality, tradeoff.quality);
  }
  return front;
}

}  // namespace brood::producer
