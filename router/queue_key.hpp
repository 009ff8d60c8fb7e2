// The queues in which tasks wait, and the fair choice among them.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "common/random.hpp"
#include "common/wire.hpp"

namespace brood::router {

/// Tasks with other needs wait apart, so a task that no worker can run holds up no other.
struct QueueKey {
  static QueueKey of(const wire::TaskSpec& spec) {
    return {.type = spec.type, .group = spec.group, .needs = spec.needs};
  }
  bool suits(const wire::Offer& worker) const {
    return worker.can_run(type, needs) && std::ranges::count(worker.types, type) > 0;
  }
  auto operator<=>(const QueueKey&) const = default;

  std::string type;
  std::string group = {};
  wire::Resources needs = {};
};

using RunningByGroup = std::unordered_map<std::string, std::size_t>;

/// A free slot goes to the group that has the fewest tasks running, so groups share slots evenly
/// however many tasks they queue and however long those take. Chance decides among equal groups and
/// among types, and the oldest task of those goes first.
template <class Choice>
class FairChoice {
 public:
  FairChoice(const RunningByGroup& running, Random& random) : running_(running), random_(random) {}

  /// Queues that differ only in their needs must follow each other.
  void consider(const QueueKey& queue, std::uint64_t first_ticket, Choice choice) {
    if (last_ == nullptr || last_->type != queue.type || last_->group != queue.group) {
      const auto found = running_.find(queue.group);
      const std::size_t running = found == running_.end() ? 0 : found->second;
      if (running < fewest_) equals_ = 0;
      fewest_ = std::min(fewest_, running);
      // Each of the equals so far ends up chosen with the same chance.
      is_last_chosen_ = running == fewest_ && random_.below(++equals_) == 0;
      oldest_ = UINT64_MAX;
    }
    last_ = &queue;
    if (!is_last_chosen_ || first_ticket > oldest_) return;
    oldest_ = first_ticket;
    chosen_ = choice;
  }

  std::optional<Choice> chosen() const { return chosen_; }

 private:
  const RunningByGroup& running_;
  Random& random_;
  const QueueKey* last_ = nullptr;
  std::size_t fewest_ = SIZE_MAX;
  std::size_t equals_ = 0;
  bool is_last_chosen_ = false;  // The last queue's type and group.
  std::uint64_t oldest_ = UINT64_MAX;
  std::optional<Choice> chosen_;
};

}  // namespace brood::router
