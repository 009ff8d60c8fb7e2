// Writes a study's database. Changes gather in one transaction until `commit`, so that the
// individuals, the open batches and the algorithm's state on disk always belong together.
#pragma once

#include "common/sqlite.hpp"
#include "producer/store/records.hpp"

namespace brood::producer {

class StudyWriter {
 public:
  StudyWriter(const StudyFolder& folder, const Definition& definition);

  void open_batch(const Batch& batch);
  void close_batch(const Batch& batch);
  /// `tally` already counts the individual. Null metrics say that its outcome is among columns.
  void add(IndividualId id, const Candidate& candidate, const Outcome& outcome, const Tally& tally);
  /// The `OutcomeColumns` of the individuals from that one on.
  void add_columns(IndividualId first_id, std::string_view text);
  /// That of the assembled individuals from that one on. It replaces a shorter one of its start.
  void note_pedigree(IndividualId first_id, std::string_view text);
  /// These two are for a study of one role that keeps no models.
  void correct(IndividualId id, const Outcome& outcome);
  std::optional<Population::Member> best();
  /// It is its role's best so far.
  void improve(IndividualId id, const std::string& role);
  void keep(IndividualId id);
  void discard(IndividualId id);
  void sample(const std::vector<Population>& populations, double seconds);

  /// `search` is the state of what surrounds the algorithm.
  void commit(const Tally& tally, const Algorithm& algorithm, const Json& search);

 private:
  template <class... Values>
  void write(std::string_view sql, const Values&... values);

  sqlite::Database database_;
  std::string definition_;
  bool in_transaction_ = false;
  /// After a failed write, the disk is behind memory for good, and must get no more.
  std::exception_ptr failure_;
};

}  // namespace brood::producer
