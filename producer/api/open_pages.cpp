#include "producer/api/open_pages.hpp"

#include <thread>

namespace brood::producer {
namespace {

/// A page asks every second, unless answers are slow.
constexpr Seconds longest_silence{5};
/// For other tabs, and for each page to fetch its last figures.
constexpr Seconds last_looks{2};

}  // namespace

void OpenPages::note_one() {
  const std::scoped_lock lock(mutex_);
  last_seen_ = Clock::now();
}

bool OpenPages::has_seen_one_within(Seconds span) {
  const std::scoped_lock lock(mutex_);
  return last_seen_ && since(*last_seen_) < span;
}

Json OpenPages::take_report() {
  const std::scoped_lock lock(mutex_);
  is_taken_ = !report_.is_null();
  taken_.notify_all();
  return report_;
}

void OpenPages::hand_over(Json report) {
  std::unique_lock lock(mutex_);
  report_ = std::move(report);
  if (!last_seen_) return;
  if (!taken_.wait_until(lock, after(*last_seen_, longest_silence), [&] { return is_taken_; }))
    return;
  lock.unlock();
  std::this_thread::sleep_for(last_looks);
}

}  // namespace brood::producer
