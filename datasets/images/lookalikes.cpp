// A forest of random trees: each halves the looks again and again, by which of two random ones
// they are nearer to, and all pairs within a leaf are compared.
#include "datasets/images/lookalikes.hpp"

#include <algorithm>
#include <span>

#include "common/random.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t lookalikes_kept = 8;
constexpr std::size_t largest_leaf = 128;
constexpr int trees_of_looks = 8;

class LookForest {
 public:
  LookForest(const std::vector<const Look*>& looks,
             const std::function<bool(std::size_t, std::size_t)>& may_pair)
      : looks_(looks), may_pair_(may_pair), found_(looks.size()) {}

  std::vector<std::vector<Lookalike>> search() {
    std::vector<Member> members(looks_.size());
    for (std::size_t i = 0; i < members.size(); ++i) members[i].position = i;
    if (members.size() <= trees_of_looks * largest_leaf) {
      compare_all(members);  // No more work than the trees.
    } else {
      for (int tree = 0; tree < trees_of_looks; ++tree) divide(members);
    }
    for (std::size_t i = 0; i < found_.size(); ++i) {
      for (Lookalike& other : found_[i])
        other.is_near_copy = looks_[i]->is_near_copy_of(*looks_[other.position]);
    }
    return std::move(found_);
  }

 private:
  struct Member {
    double side = 0;
    std::size_t position = 0;

    auto operator<=>(const Member&) const = default;
  };

  void divide(std::span<Member> members) {
    if (members.size() <= largest_leaf) return compare_all(members);
    const Look& one = *looks_[members[random_.below(members.size())].position];
    const Look& other = *looks_[members[random_.below(members.size())].position];
    for (auto& [side, position] : members)
      side = looks_[position]->distance(one) - looks_[position]->distance(other);
    std::ranges::sort(members, std::less());
    divide(members.first(members.size() / 2));
    divide(members.subspan(members.size() / 2));
  }

  void compare_all(std::span<const Member> members) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const std::size_t one = members[i].position;
        const std::size_t other = members[j].position;
        if (!may_pair_(one, other) || !looks_[one]->is_like(*looks_[other])) continue;
        const double distance = looks_[one]->distance(*looks_[other]);
        offer(found_[one], {.position = other, .distance = distance});
        offer(found_[other], {.position = one, .distance = distance});
      }
    }
  }

  static void offer(std::vector<Lookalike>& nearest, const Lookalike& other) {
    if (nearest.size() == lookalikes_kept && other.distance >= nearest.back().distance) return;
    if (std::ranges::count(nearest, other.position, &Lookalike::position) > 0) return;
    if (nearest.size() == lookalikes_kept) nearest.pop_back();
    nearest.insert(std::ranges::upper_bound(nearest, other.distance, {}, &Lookalike::distance),
                   other);
  }

  const std::vector<const Look*>& looks_;
  const std::function<bool(std::size_t, std::size_t)>& may_pair_;
  std::vector<std::vector<Lookalike>> found_;
  Random random_{1};
};

}  // namespace

std::vector<std::vector<Lookalike>> find_lookalikes(
    const std::vector<const Look*>& looks,
    const std::function<bool(std::size_t, std::size_t)>& may_pair) {
  return LookForest(looks, may_pair).search();
}

}  // namespace brood::datasets
