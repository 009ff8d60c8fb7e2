// Reads a study's database. It needs no lock, and may read while the study runs.
#pragma once

#include "common/sqlite.hpp"
#include "producer/store/records.hpp"

namespace brood::producer {

/// Writing brings the database to the current format.
sqlite::Database open_study_database(const StudyFolder& folder, sqlite::Database::Mode mode);

/// One thread at a time may use it.
class StudyReader {
 public:
  /// False also if a study was cut off before it had stored anything. Throws if there are remains
  /// of one, whose database is missing or empty.
  static bool exists(const StudyFolder& folder);
  /// Throws `Misuse` if there is no study.
  explicit StudyReader(StudyFolder folder);

  const StudyFolder& folder() const { return folder_; }
  Definition definition();
  Tally tally();
  Json algorithm_state();
  /// Only once a `StudyWriter` has brought the database to the current format.
  Json search_state();
  std::vector<Batch> open_batches();
  /// The fittest first, and among equals the earliest. The role is empty in a study with only one.
  std::vector<Kept> kept(const std::string& role);
  std::optional<Population::Member> best(const std::string& role);
  /// The fittest first.
  std::vector<IndividualId> fittest(const std::string& role, int count);
  /// Visits every individual, in the order of their results.
  void replay(const std::function<void(IndividualId, const Candidate&, const Outcome&)>& visit);

  /// Visits so many of the latest and of the fittest, by their ids.
  void visit_latest_and_fittest(
      std::size_t latest, std::size_t fittest,
      const std::function<void(IndividualId, const Genome&, const Outcome&)>& visit);
  /// These are empty for an id that was never evaluated.
  std::optional<Genome> genome(IndividualId id);
  std::optional<Outcome> outcome(IndividualId id);
  std::string role_of(IndividualId id);
  std::optional<Origin> origin_of(IndividualId id);
  /// These two are for a study with a simulator. Its steps up to an individual's result, and the
  /// individual's `Episodes::recording`.
  std::int64_t steps_until(IndividualId id);
  Json recording(IndividualId id);
  /// The error of the individual that failed last.
  std::string last_error();

  /// These refuse a file that has changed since it was stored. Data is checked at the first call.
  const DataFiles& data();
  /// Without the test split.
  const DataFiles& training_data();
  /// With the test split of the study whose data it has kept, if there is one.
  std::optional<DataFiles> earlier_data();
  /// The blob of a pedigree.
  std::string pools(const std::string& hash) const;
  /// Empty unless the study keeps a file of that kind for the individual.
  std::optional<std::string> kept_file(IndividualId id, const std::string& kind);

  /// A consistent copy, even while the study runs.
  void copy_database_to(const fs::path& file);
  /// For `queries.hpp`.
  sqlite::Database& database() { return database_; }

 private:
  /// What is stored for a run of individuals, and one's place among them.
  struct Run {
    Json json;
    std::int64_t place;
  };

  std::optional<Run> run_with(std::string_view table, IndividualId id);
  Json stored(std::string_view column);

  StudyFolder folder_;
  sqlite::Database database_;
  std::optional<DataFiles> training_data_;
  std::optional<DataFiles> data_;
};

}  // namespace brood::producer
