#include "datasets/scenes.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace brood::datasets {

Scenes::Scenes(const std::vector<SplitItem*>& items) {
  for (const SplitItem* item : items) origins_.push_back(item->origin);
  std::ranges::sort(origins_, comes_before);
  origins_.erase(std::ranges::unique(origins_).begin(), origins_.end());

  std::vector<const Look*> looks;
  std::vector<std::size_t> origin_of_look;
  std::unordered_set<const Look*> seen;
  for (const SplitItem* item : items) {
    origin_of_item_.push_back(std::ranges::lower_bound(origins_, item->origin, comes_before) -
                              origins_.begin());
    if (item->look == nullptr || !seen.insert(item->look).second) continue;
    looks.push_back(item->look);
    pictures_.push_back(item);
    origin_of_look.push_back(origin_of_item_.back());
  }
  lookalikes_ = find_lookalikes(looks, [&](std::size_t one, std::size_t other) {
    return origin_of_look[one] != origin_of_look[other];
  });
  for (std::size_t i = 0; i < looks.size(); ++i) {
    for (const auto& [position, distance, is_near_copy] : lookalikes_[i]) {
      const auto [first, second] = std::minmax(origin_of_look[i], origin_of_look[position]);
      const bool names_agree = is_near_copy && second == first + 1;
      links_.push_back({!is_near_copy, names_agree ? 0 : distance, first, second});
    }
  }
  std::ranges::sort(links_, std::less());
}

void Scenes::keep_only_near_copies() {
  std::erase_if(links_, [](const Link& link) { return link.is_loose; });
  for (std::vector<Lookalike>& others : lookalikes_)
    std::erase_if(others, [](const Lookalike& other) { return !other.is_near_copy; });
}

double Scenes::leaking_share() const {
  const auto is_trained_on = [&](const Lookalike& other) {
    return pictures_[other.position]->split == Split::train;
  };
  double held_out = 0;
  double leaking = 0;
  for (std::size_t i = 0; i < pictures_.size(); ++i) {
    if (pictures_[i]->split == Split::train) continue;
    ++held_out;
    const std::vector<Lookalike>& others = lookalikes_[i];
    const auto leaks = [&](const Lookalike& other) {
      return is_trained_on(other) && (other.is_near_copy || &other == others.data());
    };
    if (std::ranges::any_of(others, leaks)) ++leaking;
  }
  return leaking / std::max(1.0, held_out);
}

std::vector<std::string> Scenes::origins(const Limits& limits) const {
  // A group is named by its first origin, which the others lead to.
  std::vector<std::size_t> leaders(origins_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto group_of = [&](std::size_t origin) {
    while (leaders[origin] != origin) origin = leaders[origin] = leaders[leaders[origin]];
    return origin;
  };
  std::vector<double> sizes(origins_.size());
  for (const std::size_t origin : origin_of_item_) ++sizes[origin];
  const auto items = static_cast<double>(origin_of_item_.size());
  for (const Link& link : links_) {
    const auto [first, second] = std::minmax({group_of(link.first), group_of(link.second)});
    const double limit = link.is_loose ? limits.of_lookalikes : limits.of_near_copies;
    if (first == second || sizes[first] + sizes[second] > limit * items) continue;
    leaders[second] = first;
    sizes[first] += sizes[second];
  }
  std::vector<std::string> result;
  result.reserve(origin_of_item_.size());
  for (const std::size_t origin : origin_of_item_) result.push_back(origins_[group_of(origin)]);
  return result;
}

}  // namespace brood::datasets
