// Tells the splitter which items show one scene, where their names do not.
#pragma once

#include "datasets/images/lookalikes.hpp"
#include "datasets/splitter.hpp"

namespace brood::datasets {

class Scenes {
 public:
  /// Of all items, the share that one group may have.
  struct Limits {
    double of_near_copies = 1;
    double of_lookalikes = 1;
  };

  /// The items must outlive it.
  explicit Scenes(const std::vector<SplitItem*>& items);

  /// From now on, pictures that are merely alike count for nothing.
  void keep_only_near_copies();

  /// Of the held-out pictures, as the items are split now: the share with a near copy in training,
  /// or with their nearest lookalike there.
  double leaking_share() const;

  /// A new origin for each item, which pictures that are alike share. The most alike are joined
  /// first, so a long recording that must be cut is cut where its frames differ most.
  std::vector<std::string> origins(const Limits& limits) const;

 private:
  struct Link {
    bool is_loose = false;  // The pictures are alike, but no near copies.
    double distance = 0;
    std::size_t first = 0;  // Among the origins.
    std::size_t second = 0;

    auto operator<=>(const Link&) const = default;
  };

  std::vector<std::string> origins_;  // In the order of their names.
  std::vector<std::size_t> origin_of_item_;
  std::vector<const SplitItem*> pictures_;  // An item for each look.
  std::vector<std::vector<Lookalike>> lookalikes_;
  std::vector<Link> links_;
};

}  // namespace brood::datasets
