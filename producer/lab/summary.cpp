#include "producer/lab/summary.hpp"

#include "producer/study/phase.hpp"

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

Json read_summary(const StudyFolder& folder) try {
  if (!StudyReader::exists(folder)) return Json::object();
  StudyReader reader(folder);
  const Definition definition = reader.definition();
  const Tally tally = reader.tally();
  const auto left = seconds_left(tally);
  // The same files are packed otherwise for another problem or limit.
  const std::string& data =
      definition.fingerprint_hash.empty() ? definition.training_hash : definition.fingerprint_hash;
  return {{"problem", definition.problem.name},
          {"algorithm", definition.algorithm.name},
          {"data", data},
          {"evaluations", tally.evaluations},
          {"seconds", tally.seconds},
          {"seconds_left", left ? Json(*left) : Json()},
          {"stop", tally.stop.to_json()},
          {"best",
           tally.best ? Json{{"id", tally.best->id}, {"fitness", tally.best->fitness}} : Json()}};
} catch (const std::exception& error) {
  return {{"failure", error.what()}};
}

}  // namespace

const Json& Summary::of(const StudyFolder& folder) {
  if (std::vector<std::int64_t> stamp = stamp_of(folder); stamp.empty() || stamp != stamp_) {
    stamp_ = std::move(stamp);
    json_ = read_summary(folder);
  }
  return json_;
}

}  // namespace brood::producer
