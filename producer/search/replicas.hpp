// The tasks that run one network's rounds, and when their changes are merged. The clock is passed
// in.
//
// All replicas of a round end at the same moment, each by its own clock, so none waits for long. A
// change that comes too late for its round joins the next merge, and one that is later still is
// lost.
#pragma once

#include <map>
#include <set>

#include "common/time.hpp"
#include "nn/rounds/checkpoint.hpp"

namespace brood::producer {

/// What a replica has sent back.
struct Learned {
  nn::Checkpoint change;
  std::int64_t samples = 0;
  double loss = 0;
  std::string worker = {};
};

/// What the router may drop.
struct Leftovers {
  std::vector<std::string> task_keys = {};
  std::vector<std::string> blobs = {};
};

class Replicas {
 public:
  /// More gain little, as their mean then has hardly any noise left to lose.
  static constexpr int most = 32;
  /// A change may miss so many merges.
  static constexpr std::int64_t most_missed_merges = 2;

  /// Counts the slots that work for the network, or wait for a merge. A task that is long overdue
  /// counts for none, as its worker may be lost.
  int busy(Time now) const;
  bool has(const std::string& key) const { return out_.contains(key); }
  /// No task of the present round is out or back.
  bool is_between_rounds() const { return !awaits_this_round() && learned_.empty(); }
  bool wants(const std::string& key) const { return is_wanted(out_.at(key)); }
  std::size_t tasks_out() const { return out_.size(); }

  /// For how long a further replica would run, in rounds of that `length`. Empty if the replica had
  /// better wait for the next round.
  std::optional<Seconds> time_for_another(Seconds length, Time now) const;
  /// Gives the replica's place in its round.
  int add(const std::string& key, const std::string& checkpoint, Seconds time, Time now);
  /// The task has ended, with a change or without.
  void end(const std::string& key, std::optional<Learned> learned, Time now);

  /// Ends the round, and gives what was learned in it, if every replica is back or has had its
  /// time.
  std::vector<Learned> close_round(Time now);
  /// No change of the tasks so far is wanted any more.
  void give_up();
  /// Adds the tasks whose changes are no longer wanted, and the checkpoints that no task needs.
  void take_leftovers(Leftovers& leftovers);

 private:
  struct Task {
    std::int64_t round;
    std::string checkpoint;
    Time overdue;
    bool is_cancelled = false;
  };

  bool is_wanted(const Task& task) const { return round_ - task.round <= most_missed_merges; }
  bool awaits_this_round() const;

  std::map<std::string, Task> out_;                  // By key.
  std::map<std::string, std::int64_t> checkpoints_;  // That were sent, with their rounds.
  std::vector<Learned> learned_;
  std::int64_t round_ = 0;
  // Of this round:
  int added_ = 0;
  int waiting_ = 0;  // Replicas that are back.
  Time end_ = {};
  Seconds patience_{0};  // With the others, once one replica is back.
  Time first_back_ = {};
};

}  // namespace brood::producer
