// A running study's tally and clock, and whether the study has come to its end.
#pragma once

#include "common/running_time.hpp"
#include "producer/study/open_batches.hpp"

namespace brood::producer {

class Progress {
 public:
  /// A study gives up once this many candidates in a row have failed, counting from its start.
  /// After a success it takes 20 times as many, as a search may stray where its problem fails.
  static constexpr std::int64_t failures_to_give_up = 50;
  /// A simulator's faults seldom depend on the candidate, and each may take a whole timeout. So
  /// such a study gives up after this many, and after six times as many once it has had a success.
  static constexpr std::int64_t simulated_failures_to_give_up = 8;

  struct Status {
    Tally tally;
    std::int64_t in_flight = 0;
    bool paused = false;
    bool has_slot = true;
    bool gave_up = false;
    bool finished = false;
    bool has_nothing_to_do = false;  // Its algorithm gives no candidate, and awaits no outcome.
    bool is_closed = false;
    bool is_closing = false;  // It has met a stop condition, and does its closing work.
  };

  Progress(Tally tally, bool is_by_hand);

  /// With `has_unsaved_work`, rounds have trained weights that no individual holds yet. The study
  /// may then go a little over its time, to validate them. It waits for closing work however long
  /// that takes.
  Status status(const OpenBatches& batches, bool has_unsaved_work, bool has_closing_work) const;
  /// Brings the tally's clock up to date.
  Tally& tally();
  /// Its clock may be behind.
  const Tally& last_tally() const { return tally_; }

  /// Failures up to now do not count towards giving up.
  void forgive_failures() { last_id_at_start_ = tally_.last_id; }
  void note_success() { last_id_at_success_ = tally_.last_id; }
  bool is_paused() const { return paused_; }
  /// The clock stands while the study is paused or has no slot, and once it is closed.
  void set_paused(bool paused);
  void set_has_slot(bool has_slot);
  void close();

 private:
  double seconds_at(Seconds now) const;
  bool keeps_failing(const OpenBatches& batches) const;

  Tally tally_;
  Seconds tally_time_ = running_time();  // When `tally_.seconds` was right.
  bool is_by_hand_;
  bool paused_ = false;
  bool has_slot_ = true;
  bool is_closed_ = false;
  IndividualId last_id_at_start_ = 0;
  /// The last id that had been asked for when the latest success came.
  std::optional<IndividualId> last_id_at_success_;
};

}  // namespace brood::producer
