// How long a study's tasks take, and what follows from that.
#pragma once

#include <optional>

#include "common/time.hpp"

namespace brood::producer {

class Pacing {
 public:
  /// A batch is also full once its genomes have this many bytes.
  static constexpr std::size_t batch_bytes = 1 << 20;

  void note_work(double seconds, std::size_t candidates);
  /// The time of a task that was overdue says nothing about the usual ones.
  void note_round_trip(Seconds time, bool was_overdue);
  void note_commit(Time start);

  /// `breadth` is the algorithm's, and `evaluations` are those so far.
  std::size_t batch_size(int slots, std::size_t breadth, std::int64_t evaluations) const;
  bool has_brief_tasks() const;
  /// With brief tasks, a study is saved only so often, and less often if saving is slow.
  bool may_delay_commit() const;
  /// Even with nothing else to save, the running time is saved now and then.
  bool has_stale_clock() const;
  /// Whether a task has been out far longer than any before it.
  bool is_overdue(Seconds time_out) const;

 private:
  std::optional<double> seconds_per_candidate_;
  std::optional<Seconds> last_round_trip_;
  Seconds longest_round_trip_{0};
  Time last_commit_ = {};
  Seconds commit_time_{0};  // That the last commit took.
};

}  // namespace brood::producer
