#include "producer/study/pacing.hpp"

#include <algorithm>
#include <cmath>

namespace brood::producer {
namespace {

// A batch is full at the first of these. A part of a generation may take about twice as long.
constexpr double batch_seconds = 0.05;
constexpr double batch_candidates = 1000;

/// Sharing out less work than this takes longer than doing it.
constexpr double least_part_seconds = 0.002;

constexpr Seconds brief{0.25};
constexpr Seconds longest_commit_delay{2};

}  // namespace

void Pacing::note_work(double seconds, std::size_t candidates) {
  seconds_per_candidate_ = std::max(seconds / static_cast<double>(candidates), 1e-9);
}

void Pacing::note_round_trip(Seconds time, bool was_overdue) {
  last_round_trip_ = time;
  if (!was_overdue) longest_round_trip_ = std::max(longest_round_trip_, time);
}

void Pacing::note_commit(Time start) {
  last_commit_ = Clock::now();
  commit_time_ = last_commit_ - start;
}

/// Candidates in flight are bred from what was known before them, which wastes evaluations. So they
/// stay under a fiftieth of those so far, unless the algorithm says how many it wants out.
std::size_t Pacing::batch_size(int slots, std::size_t breadth, std::int64_t evaluations) const {
  if (!seconds_per_candidate_) return 1;
  const double by_time = std::min(batch_seconds / *seconds_per_candidate_, batch_candidates);
  double size = std::min(by_time, static_cast<double>(evaluations) / 50 / slots);
  if (breadth > 0) {
    // Equal parts, so that all slots end a generation together.
    const double share = std::ceil(static_cast<double>(breadth) / slots);
    size = std::ceil(share / std::max(1.0, std::round(share / by_time / 2)));
    size = std::max(
        size, std::min(static_cast<double>(breadth), least_part_seconds / *seconds_per_candidate_));
  }
  return static_cast<std::size_t>(std::clamp(size, 1.0, batch_candidates));
}

bool Pacing::has_brief_tasks() const {
  return seconds_per_candidate_ && Seconds(*seconds_per_candidate_) < brief;
}

bool Pacing::may_delay_commit() const {
  const Seconds delay =
      has_brief_tasks() ? std::clamp(100 * commit_time_, brief, longest_commit_delay) : brief;
  return last_round_trip_ && *last_round_trip_ < delay && since(last_commit_) < delay;
}

bool Pacing::has_stale_clock() const { return since(last_commit_) > longest_commit_delay; }

bool Pacing::is_overdue(Seconds time_out) const {
  return last_round_trip_ && time_out > std::max(Seconds(2), 4 * longest_round_trip_);
}

}  // namespace brood::producer
