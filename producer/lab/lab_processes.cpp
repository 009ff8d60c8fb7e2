// How a lab starts its studies' processes, and what follows from their ends.
#include <utility>

#include "common/log.hpp"
#include "common/stopping.hpp"
#include "producer/lab/lab.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {
namespace {

/// A study that crashes resumes, but not for ever.
constexpr int most_starts = 3;

}  // namespace

void Lab::run(const std::stop_token& stop) {
  do {
    const Lock lock(mutex_);
    for (auto& [name, study] : studies_) look_after(name, study);
  } while (sleep_for(Seconds(0.05), stop));

  const Lock lock(mutex_);
  for (auto& [name, study] : studies_) {
    if (study.process) study.process->stop();
  }
  const Time deadline = after(Clock::now(), time_to_save);
  for (auto& [name, study] : studies_) {
    while (study.process && !study.process->poll() && Clock::now() < deadline)
      sleep_for(Seconds(0.01), {});
    study.process.reset();
  }
  exits_.notify_all();
}

void Lab::look_after(const std::string& name, Member& study) try {
  if (!study.is_saved) save_entry(name, study);
  if (study.process) {
    const bool had_loaded = study.process->status().has_loaded();
    const std::optional<std::string> ending = study.process->poll();
    if (!had_loaded && study.process->status().has_loaded()) {
      study.checks_arguments = false;
      study.entry.overrides = study.process->status().overrides;
      save_entry(name, study);
    }
    if (ending) note_exit(name, study, *ending);
  } else if (study.entry.shall_run && !exists(name)) {
    study.entry.shall_run = false;  // Its folder was taken away.
  } else if (study.entry.shall_run && (!study.disk_wait || study.disk_wait->is_over())) {
    start(name, study);
  }
} catch (const std::exception& error) {
  log::warn("{} has failed: {}", name, error.what());
  study.process.reset();
  study.entry.shall_run = false;
  study.entry.failure = error.what();
  exits_.notify_all();
}

void Lab::start(const std::string& name, Member& study) {
  study.disk_wait.reset();
  study.entry.failure.clear();
  StudyEntry entry = study.entry;
  // A study has its own copy of the data, which may be gone by now.
  if (!study.checks_arguments && StudyReader::exists(place_of(name))) entry.arguments.clear();
  ++study.starts;
  study.process = std::make_unique<StudyProcess>(name, producer_, place_of(name).path, entry);
}

void Lab::note_exit(const std::string& name, Member& study, const std::string& ending) {
  const std::unique_ptr<StudyProcess> process = std::move(study.process);
  const ServedStatus& status = process->status();
  StudyEntry& entry = study.entry;
  study.summary = {};  // However long its last commit took.
  exits_.notify_all();

  if (process->is_stopping() || status.has_finished) {
    if (status.has_finished) log::info("{} has ended", name);
    // From now on the stop conditions in the study's database count, which others may change.
    if (status.has_loaded() && process->error().empty()) entry.overrides.stop = Json::object();
    entry.shall_run = false;
  } else if (status.cannot_write) {
    log::warn("{} has failed: {}", name, process->error());
    entry.failure = process->error() + "\nThe study goes on by itself once the disk has room.";
    study.disk_wait.emplace(folder_.studies(), study.failed_writes++);
    study.starts = 0;
    return;  // On disk it shall still run.
  } else {
    entry.failure = process->error();
    if (entry.failure.empty()) {
      log::warn("{}: its producer {}", name, ending);
      if (study.starts < most_starts) return;
      entry.failure =
          fmt::format("its producer was started {} times, and at last {}", study.starts, ending);
    }
    log::warn("{} has failed: {}", name, entry.failure);
    entry.shall_run = study.checks_arguments = false;
  }
  save_entry(name, study);
}

}  // namespace brood::producer
