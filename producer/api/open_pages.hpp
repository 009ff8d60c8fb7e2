// A producer exits when its study ends. Pages that are open get the report first.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include "common/json.hpp"
#include "common/time.hpp"

namespace brood::producer {

/// Any thread may call it.
class OpenPages {
 public:
  void note_one();
  bool has_seen_one_within(Seconds span);
  /// Null until it is handed over.
  Json take_report();
  /// Waits a few seconds if a page is open, and else not at all.
  void hand_over(Json report);

 private:
  std::mutex mutex_;
  std::condition_variable taken_;
  std::optional<Time> last_seen_;
  Json report_;
  bool is_taken_ = false;
};

}  // namespace brood::producer
