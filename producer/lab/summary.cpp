#include "producer/lab/summary.hpp"

#include "producer/store/reader.hpp"

namespace brood::producer {
namespace {

/// A commit is written before readers can see it, and the times of files are coarse. For so long
/// after a write, a study may change although its files seem not to.
constexpr Seconds time_to_settle{10};

/// Empty while the database's files have not settled.
std::vector<std::int64_t> stamp_of(const StudyFolder& folder) {
  std::vector<std::int64_t> stamp;
  for (const std::string& file :
       {folder.database().string(), folder.database().string() + "-wal"}) {
    std::error_code absent;
    const fs::file_time_type written = fs::last_write_time(file, absent);
    if (!absent && abs(fs::file_time_type::clock::now() - written) < time_to_settle) return {};
    stamp.push_back(written.time_since_epoch().count());
    stamp.push_back(static_cast<std::int64_t>(fs::file_size(file, absent)));
  }
  return stamp;
}

std::optional<StudySummary> read_summary(const StudyFolder& folder) {
  if (!StudyReader::exists(folder)) return std::nullopt;
  StudyReader reader(folder);
  const Definition definition = reader.definition();
  // The same files are packed otherwise for another problem or limit.
  const std::string& data =
      definition.fingerprint_hash.empty() ? definition.training_hash : definition.fingerprint_hash;
  return StudySummary{.problem = definition.problem.name,
                      .algorithm = definition.algorithm.name,
                      .data = data,
                      .tally = reader.tally()};
}

}  // namespace

std::optional<StudySummary> SummaryCache::of(const StudyFolder& folder) {
  if (std::vector<std::int64_t> stamp = stamp_of(folder); stamp.empty() || stamp != stamp_) {
    // A failure is not remembered, as a full disk can be its cause.
    summary_ = read_summary(folder);
    stamp_ = std::move(stamp);
  }
  return summary_;
}

}  // namespace brood::producer
