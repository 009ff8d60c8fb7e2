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
  /// `tally` already counts the individual.
  void add(IndividualId id, const Candidate& candidate, const Outcome& outcome, const Tally& tally,
           bool with_genome);
  /// `steps` are the study's, with this individual's. `recording` may be null.
  void add_episodes(IndividualId id, std::int64_t steps, const Json& recording);
  /// The `OutcomeColumns` of the individuals from that one on.
  void add_columns(IndividualId first_id, std::string_view text);
  /// The pedigree of the teams from `first_id` on. It replaces a shorter one with the same start.
  void note_pedigree(IndividualId first_id, std::string_view text);
  /// These two are for a study of one role that keeps no models.
  void correct(IndividualId id, const Outcome& outcome);
  std::optional<Population::Member> best();
  /// It is its role's best so far.
  void improve(IndividualId id, const std::string& role);
  void keep(IndividualId id);
  void discard(IndividualId id);

  /// Commits also sample the populations' fitness for their charts, but ever more seldom.
  void sample_at_next_commit() { last_sample_.reset(); }
  /// `algorithm` and `search` are the states of the algorithm and of what surrounds it.
  void commit(const Tally& tally, const std::vector<Population>& populations, const Json& algorithm,
              const Json& search);

 private:
  template <class... Values>
  void write(std::string_view sql, const Values&... values);
  void sample_if_due(const std::vector<Population>& populations, double seconds);

  sqlite::Database database_;
  std::string definition_;
  bool in_transaction_ = false;
  bool has_unsampled_individuals_ = false;
  std::optional<double> last_sample_;  // On the study's clock.
  /// After a failed write, the disk is behind memory for good, and must get no more.
  std::exception_ptr failure_;
};

}  // namespace brood::producer
