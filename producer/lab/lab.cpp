#include "producer/lab/lab.hpp"

#include <boost/algorithm/string.hpp>
#include <set>
#include <utility>

#include "common/crypto.hpp"
#include "common/http/message.hpp"
#include "common/log.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {
namespace {

bool is_one_visible_name(const std::string& name) {
  return !name.empty() && name.size() <= 255 && !name.starts_with('.') &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

void require_unmet_conditions(const Tally& tally) {
  if (tally.is_exhausted) throw Misuse("the study has tried every point, so it cannot go on");
  const Json given = tally.stop.to_json();
  const Json unmet = tally.unmet_conditions().to_json();
  for (const auto& [name, limit] : given.items()) {
    if (limit != unmet.value(name, Json()))
      throw SettingError(name,
                         "is a limit that the study has reached; change it, or leave it empty");
  }
}

}  // namespace

void check_study_name(const std::string& name) {
  const auto is_plain = boost::is_alnum(std::locale::classic()) || boost::is_any_of("._-");
  if (!is_one_visible_name(name) || name.size() > 100 || !boost::all(name, is_plain))
    throw SettingError("name",
                       "must have 1 to 100 letters, digits, dots, dashes and underscores, and not "
                       "begin with a dot");
}

Lab::Lab(const LabFolder& folder, Command producer)
    : folder_(folder), producer_(std::move(producer)) {
  for (const fs::path& file : fs::directory_iterator(folder_.entries())) {
    if (!is_one_visible_name(file.filename())) continue;
    StudyEntry& entry = studies_[file.filename()].entry;
    try {
      entry = StudyEntry::read(file);
    } catch (const Error& error) {
      entry.failure = error.what();
    }
  }
}

void Lab::require(const std::string& name, const Command& arguments) {
  if (!is_one_visible_name(name)) throw Misuse("--study must be a folder's name, not {}", name);
  const Lock lock(mutex_);
  Member& study = studies_[name];
  study.checks_arguments = true;
  if (!exists(name) || study.entry.arguments != arguments || !study.entry.failure.empty())
    replace_entry(name, {.shall_run = true, .arguments = arguments});
}

fs::path Lab::study_file_of(const std::string& name) const {
  return folder_.study_files() / (name + ".json");
}

/// A study that was made here is known even before it has a folder. Links are not followed.
bool Lab::exists(const std::string& name) {
  if (!is_one_visible_name(name) || fs::is_symlink(place_of(name).path)) return false;
  const auto known = studies_.find(name);
  const bool has_entry = known != studies_.end() && fs::exists(folder_.entries() / name);
  return (has_entry && (known->second.process || !known->second.entry.has_ever_loaded())) ||
         fs::exists(place_of(name).database());
}

Lab::Member& Lab::find(const std::string& name) {
  if (!exists(name)) throw http::StatusError(404, "there is no study {:.100}", name);
  return studies_[name];
}

ListedStudy Lab::describe(const std::string& name, Member& study) {
  const StudyEntry& entry = study.entry;
  ListedStudy listed{.name = name, .is_by_hand = entry.overrides.is_by_hand.value_or(false)};
  try {
    listed.summary = study.summary.of(place_of(name));
    if (listed.summary) {
      listed.stop = listed.summary->tally.stop;
    } else {
      if (fs::exists(study_file_of(name)))
        listed.stop = StudyRequest::read(study_file_of(name)).stop;
      listed.stop.update(entry.overrides.stop);
    }
  } catch (const std::exception& error) {
    listed.failure = error.what();
  }
  if (!entry.failure.empty()) listed.failure = entry.failure;
  if (!entry.shall_run || study.disk_wait) {
    listed.state = listed.failure.empty() ? StudyState::ended : StudyState::failed;
    listed.runs_elsewhere = !study.process && place_of(name).is_in_use();
    return listed;
  }
  listed.failure.clear();
  listed.state = entry.overrides.paused ? StudyState::paused : StudyState::running;
  if (!study.process || !study.process->status().has_loaded()) {
    listed.state = StudyState::loading;
  } else if (!entry.overrides.paused && !study.process->status().waits_as.empty()) {
    listed.state = StudyState::waiting;
    listed.waits_as = study.process->status().waits_as;
  }
  return listed;
}

ListedStudy Lab::describe(const std::string& name) {
  const Lock lock(mutex_);
  return describe(name, find(name));
}

std::vector<ListedStudy> Lab::list() {
  std::set<std::string> names;
  for (const fs::path& folder : {folder_.studies(), folder_.entries()}) {
    for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  }
  std::vector<ListedStudy> all;
  for (const std::string& name : names) {
    const Lock lock(mutex_);
    try {
      if (exists(name)) all.push_back(describe(name, studies_[name]));
    } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): such as lost+found.
    }
  }
  return all;
}

StudyFolder Lab::folder_of(const std::string& name) {
  const Lock lock(mutex_);
  find(name);
  return place_of(name);
}

std::string Lab::url_of(const std::string& name) {
  const Lock lock(mutex_);
  const Member& study = find(name);
  return study.process && !study.process->is_stopping() ? study.process->status().url : "";
}

void Lab::replace_entry(const std::string& name, StudyEntry entry) {
  entry.write(folder_.entries() / name);
  Member& study = studies_[name];
  study.entry = std::move(entry);
  study.is_saved = true;
  study.starts = study.failed_writes = 0;
  study.disk_wait.reset();
}

void Lab::save_entry(const std::string& name, Member& study) try {
  study.entry.write(folder_.entries() / name);
  study.is_saved = true;
} catch (const DiskError& error) {
  if (std::exchange(study.is_saved, false)) log::warn("{}; trying again", error.what());
}

void Lab::require_room() const {
  const auto running = std::ranges::count_if(studies_, [](const auto& one) {
    return one.second.entry.shall_run && !one.second.disk_wait;
  });
  if (std::cmp_greater_equal(running, max_running))
    throw http::StatusError(503, "up to {} studies may run at once", max_running);
}

void Lab::create(const std::string& name, const Json& study_file,
                 std::vector<std::string> readable) {
  check_study_name(name);
  const Lock lock(mutex_);
  if (exists(name) || fs::exists(fs::symlink_status(place_of(name).path)))
    throw http::StatusError(409, "the name {} is taken", name);
  require_room();
  const fs::path file = study_file_of(name);
  write_file(file, to_text(study_file));
  readable.push_back(file);
  replace_entry(name, {.shall_run = true, .arguments = {file}, .readable = std::move(readable)});
}

void Lab::resume(const std::string& name, bool paused, const Json& stop) {
  const Lock lock(mutex_);
  Member& study = find(name);
  if ((study.entry.shall_run && !study.disk_wait) || study.process)
    throw http::StatusError(409, "{} is loading or stopping", name);
  require_room();
  StudyEntry entry = study.entry;
  entry.shall_run = true;
  entry.failure.clear();
  entry.overrides.paused = paused;
  // The entry has the conditions that were set but never reached the study's database.
  const bool has_begun = StudyReader::exists(place_of(name));
  Tally tally = has_begun ? StudyReader(place_of(name)).tally() : Tally();
  Json conditions = has_begun ? tally.stop.to_json() : Json::object();
  conditions.update(entry.overrides.stop);
  conditions.update(stop);
  tally.stop.update(conditions);
  require_unmet_conditions(tally);
  entry.overrides.stop = std::move(conditions);
  replace_entry(name, std::move(entry));
}

void Lab::note_changes(const std::string& name, bool paused, const Json& stop) {
  const Lock lock(mutex_);
  Member& study = find(name);
  study.entry.overrides.paused = paused;
  study.entry.overrides.stop = stop;
  save_entry(name, study);
}

void Lab::stop(const std::string& name) {
  Lock lock(mutex_);
  stop(name, lock);
}

void Lab::stop(const std::string& name, Lock& lock) {
  Member& study = find(name);
  if (std::exchange(study.entry.shall_run, false)) {
    study.entry.failure.clear();
    study.disk_wait.reset();
    save_entry(name, study);
  }
  if (study.process) study.process->stop();
  exits_.wait_for(lock, time_to_save, [&] { return !study.process; });
  study.process.reset();
}

void Lab::remove(const std::string& name) {
  const fs::path removed = folder_.scratch() / random_hex(8);
  {
    Lock lock(mutex_);
    stop(name, lock);
    if (const fs::path folder = place_of(name).path; fs::exists(folder)) {
      const Descriptor own = try_lock(folder);
      if (!own) throw http::StatusError(409, "another brood is working on {}", name);
      std::error_code error;
      fs::rename(folder, removed, error);
      if (error) fs::remove_all(folder);  // A full disk may have no room even for a new name.
    }
    fs::remove(folder_.entries() / name);
    fs::remove(study_file_of(name));
    studies_[name] = {};  // Not erased, as another thread may be waiting on it.
  }
  fs::remove_all(removed);
}

}  // namespace brood::producer
