// How each worker has fared with each type of task, and which ones are set aside as broken.
#pragma once

#include <atomic>
#include <bitset>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/time.hpp"

namespace brood::router {

/// A worker that is set aside gets one task now and then, as a probe, until it finishes one. All of
/// this is in memory only. Any thread may call it.
class WorkerHealth {
 public:
  struct Subject {
    const std::string& worker;
    const std::string& type;
  };

  void note_lease(Subject subject, Time now);
  void note_success(Subject subject, Time now);
  void note_failure(Subject subject, const std::string& error, Seconds took, Time now);
  /// `finisher` has finished a task that the subject failed. That sets the subject aside if it
  /// fails more often than `finisher` does, by more than chance explains.
  void compare(Subject subject, const std::string& finisher, Time now);

  /// How many tasks it may take: none, one as a probe, or `SIZE_MAX`.
  std::size_t allowance(Subject subject, Time now) const;
  bool is_set_aside(Subject subject) const;
  std::uint64_t successes(Subject subject) const;
  /// Whether one of its last few runs was a success.
  bool has_succeeded_lately(Subject subject) const;

  struct SetAside {
    std::string worker;
    std::string type;
    std::string cause;
  };
  std::vector<SetAside> set_aside() const;
  /// May stay true for a moment after the last one is back.
  bool any_set_aside() const { return any_set_aside_; }

  /// What the other routers of a store need to know, for their `merge`.
  std::string recent_changes(Time now) const;
  void merge(std::string_view changes, Time now);

  /// Drops what has not changed for a day.
  void forget_old(Time now);

 private:
  static constexpr std::size_t remembered_runs = 32;

  struct Record {
    std::bitset<remembered_runs> failed;  // The newest run is the lowest bit.
    std::size_t runs = 0;                 // How many of those bits are in use.
    std::uint64_t successes = 0;
    std::string last_error;
    Seconds last_failure_took{};

    bool is_set_aside = false;
    bool is_probed = false;
    Seconds pause{};
    Time next_probe;

    // Of two routers' records, the one with more verdicts is newer, or else that with more changes.
    std::uint64_t verdicts = 0;
    std::uint64_t changes = 0;
    Time changed;

    void add_run(bool has_failed);
    void lengthen_pause();
  };

  const Record& read(Subject subject) const;
  Record& change(Subject subject, Time now);

  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::map<std::string, Record>> records_;  // By worker and type.
  std::atomic<bool> any_set_aside_ = false;
};

}  // namespace brood::router
