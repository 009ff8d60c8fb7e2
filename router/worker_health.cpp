#include "router/worker_health.hpp"

#include <algorithm>
#include <cmath>

#include "common/json.hpp"

namespace brood::router {
namespace {

constexpr Seconds shortest_pause{5};
constexpr Seconds longest_pause{60};
constexpr std::size_t fewest_failures_to_blame = 3;
constexpr double standard_errors_to_blame = 3.5;
constexpr std::size_t runs_that_count_as_lately = 4;

struct FailureRate {
  std::size_t failures = 0;
  std::size_t runs = 0;
};

/// The two-proportion z-test.
bool is_clearly_higher(FailureRate one, FailureRate other) {
  if (one.failures < fewest_failures_to_blame || other.runs == 0) return false;
  const auto ratio = [](std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  const double pooled = ratio(one.failures + other.failures, one.runs + other.runs);
  const double variance = pooled * (1 - pooled) * (ratio(1, one.runs) + ratio(1, other.runs));
  const double difference = ratio(one.failures, one.runs) - ratio(other.failures, other.runs);
  return difference > standard_errors_to_blame * std::sqrt(variance);
}

/// An error starts with what happened, and ends with the evaluator's last words.
std::string both_ends_of(const std::string& error) {
  constexpr std::size_t kept = 500;
  if (error.size() <= 2 * kept) return error;
  return error.substr(0, kept) + " [...] " + error.substr(error.size() - kept);
}

}  // namespace

void WorkerHealth::Record::add_run(bool has_failed) {
  failed <<= 1;
  failed[0] = has_failed;
  runs = std::min(runs + 1, remembered_runs);
}

void WorkerHealth::Record::lengthen_pause() {
  pause = std::clamp(2 * pause, shortest_pause, longest_pause);
}

void WorkerHealth::note_lease(Subject subject, Time now) {
  if (!is_set_aside(subject)) return;
  const std::scoped_lock lock(mutex_);
  Record& record = change(subject, now);
  record.is_probed = true;
  record.lengthen_pause();
  // A probe may never be reported. One that hangs should be over before the next starts.
  record.next_probe = after(now, record.pause + record.last_failure_took);
}

void WorkerHealth::note_success(Subject subject, Time now) {
  const std::scoped_lock lock(mutex_);
  Record& record = change(subject, now);
  if (record.is_probed) {
    record.is_set_aside = record.is_probed = false;
    record.failed.reset();
    record.runs = 0;
    ++record.verdicts;
  }
  record.add_run(/*has_failed=*/false);
  ++record.successes;
  if (record.runs == remembered_runs && record.failed.none()) record.pause = {};
}

void WorkerHealth::note_failure(Subject subject, const std::string& error, Seconds took, Time now) {
  const std::scoped_lock lock(mutex_);
  Record& record = change(subject, now);
  record.add_run(/*has_failed=*/true);
  record.last_error = both_ends_of(error);
  record.last_failure_took = took;
  if (std::exchange(record.is_probed, false)) record.next_probe = after(now, record.pause);
}

void WorkerHealth::compare(Subject subject, const std::string& finisher, Time now) {
  const std::scoped_lock lock(mutex_);
  const Record& own = read(subject);
  const Record& other = read({.worker = finisher, .type = subject.type});
  if (own.is_set_aside || other.is_set_aside) return;
  if (!is_clearly_higher({.failures = own.failed.count(), .runs = own.runs},
                         {.failures = other.failed.count(), .runs = other.runs})) {
    return;
  }
  Record& record = change(subject, now);
  record.is_set_aside = true;
  record.lengthen_pause();
  record.next_probe = after(now, record.pause);
  ++record.verdicts;
  any_set_aside_ = true;
}

std::size_t WorkerHealth::allowance(Subject subject, Time now) const {
  if (!any_set_aside_) return SIZE_MAX;
  const std::scoped_lock lock(mutex_);
  const Record& record = read(subject);
  if (!record.is_set_aside) return SIZE_MAX;
  return now >= record.next_probe ? 1 : 0;
}

bool WorkerHealth::is_set_aside(Subject subject) const {
  if (!any_set_aside_) return false;
  const std::scoped_lock lock(mutex_);
  return read(subject).is_set_aside;
}

std::uint64_t WorkerHealth::successes(Subject subject) const {
  const std::scoped_lock lock(mutex_);
  return read(subject).successes;
}

bool WorkerHealth::has_succeeded_lately(Subject subject) const {
  const std::scoped_lock lock(mutex_);
  const Record& record = read(subject);
  for (std::size_t age = 0; age < std::min(record.runs, runs_that_count_as_lately); ++age) {
    if (!record.failed[age]) return true;
  }
  return false;
}

std::vector<WorkerHealth::SetAside> WorkerHealth::set_aside() const {
  std::vector<SetAside> all;
  if (!any_set_aside_) return all;
  const std::scoped_lock lock(mutex_);
  for (const auto& [worker, types] : records_) {
    for (const auto& [type, record] : types) {
      if (record.is_set_aside)
        all.push_back({.worker = worker, .type = type, .cause = record.last_error});
    }
  }
  return all;
}

std::string WorkerHealth::recent_changes(Time now) const {
  const std::scoped_lock lock(mutex_);
  Json changes = Json::array();
  for (const auto& [worker, types] : records_) {
    for (const auto& [type, record] : types) {
      if (!record.is_set_aside && now - record.changed > Seconds(5)) continue;
      changes.push_back({{"worker", worker},
                         {"type", type},
                         {"failed", record.failed.to_ulong()},
                         {"runs", record.runs},
                         {"successes", record.successes},
                         {"last_error", record.failed.any() ? record.last_error : ""},
                         {"last_failure_took_s", record.last_failure_took.count()},
                         {"is_set_aside", record.is_set_aside},
                         {"is_on_trial", record.is_probed},
                         {"pause_s", record.pause.count()},
                         {"next_trial_s", Seconds(record.next_probe - now).count()},
                         {"verdicts", record.verdicts},
                         {"changes", record.changes}});
    }
  }
  return to_text(changes);
}

void WorkerHealth::merge(std::string_view changes, Time now) {
  const Json entries = Json::parse(changes);
  const std::scoped_lock lock(mutex_);
  for (const Json& entry : entries) {
    Record theirs{.failed = entry.at("failed").get<std::uint64_t>(),
                  .runs = entry.at("runs"),
                  .successes = entry.at("successes"),
                  .last_error = entry.at("last_error"),
                  .last_failure_took = Seconds(entry.at("last_failure_took_s").get<double>()),
                  .is_set_aside = entry.at("is_set_aside"),
                  .is_probed = entry.at("is_on_trial"),
                  .pause = Seconds(entry.at("pause_s").get<double>()),
                  .next_probe = after(now, Seconds(entry.at("next_trial_s").get<double>())),
                  .verdicts = entry.at("verdicts"),
                  .changes = entry.at("changes"),
                  .changed = now};
    Record& ours =
        records_[entry.at("worker").get<std::string>()][entry.at("type").get<std::string>()];
    if (std::tie(theirs.verdicts, theirs.changes) > std::tie(ours.verdicts, ours.changes))
      ours = std::move(theirs);
    if (ours.is_set_aside) any_set_aside_ = true;
  }
}

void WorkerHealth::forget_old(Time now) {
  const std::scoped_lock lock(mutex_);
  bool any = false;
  for (auto& [worker, types] : records_) {
    std::erase_if(types, [&](const auto& entry) {
      return now - entry.second.changed > std::chrono::hours(24);
    });
    for (const auto& [type, record] : types) any = any || record.is_set_aside;
  }
  std::erase_if(records_, [](const auto& entry) { return entry.second.empty(); });
  any_set_aside_ = any;
}

const WorkerHealth::Record& WorkerHealth::read(Subject subject) const {
  static const Record blank{};
  const auto types = records_.find(subject.worker);
  if (types == records_.end()) return blank;
  const auto record = types->second.find(subject.type);
  return record == types->second.end() ? blank : record->second;
}

WorkerHealth::Record& WorkerHealth::change(Subject subject, Time now) {
  Record& record = records_[subject.worker][subject.type];
  ++record.changes;
  record.changed = now;
  return record;
}

}  // namespace brood::router
