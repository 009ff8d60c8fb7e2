#include "producer/lab/lab.hpp"

#include <boost/algorithm/string.hpp>
#include <set>
#include <utility>

#include "common/crypto.hpp"
#include "common/http/message.hpp"
#include "common/log.hpp"
#include "common/stopping.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {
namespace {

/// A study that crashes resumes, but not for ever.
constexpr int most_starts = 3;
constexpr Seconds time_to_save{20};

bool is_one_visible_name(const std::string& name) {
  return !name.empty() && name.size() <= 255 && !name.starts_with('.') &&
         name.find_first_of(std::string_view("/\0", 2)) == std::string::npos;
}

}  // namespace

LabFolder::LabFolder(const fs::path& path) : path_(fs::absolute(path)) {
  if (fs::exists(path) && !fs::is_directory(path))
    throw Misuse("{} must be a folder, but is a file", path.string());
  if (fs::exists(StudyFolder{path}.database()))
    throw Misuse("{} is one study's folder; serve takes the folder above it", path.string());
  fs::create_directories(own());
  lock_ = try_lock(own());
  if (!lock_) throw Error("another brood serves {}", path.string());
  fs::remove_all(scratch());
  for (const fs::path& folder : {orders(), study_files(), uploads(), scratch()})
    fs::create_directories(folder);
}

void check_study_name(const std::string& name) {
  const auto is_plain = boost::is_alnum(std::locale::classic()) || boost::is_any_of("._-");
  if (!is_one_visible_name(name) || name.size() > 100 || !boost::all(name, is_plain))
    throw SettingError("name",
                       "must have 1 to 100 letters, digits, dots, dashes and underscores, and not "
                       "begin with a dot");
}

Lab::Lab(const LabFolder& folder, Command producer)
    : folder_(folder), producer_(std::move(producer)) {
  for (const fs::path& file : fs::directory_iterator(folder_.orders())) {
    if (!is_one_visible_name(file.filename())) continue;
    Orders& orders = studies_[file.filename()].orders;
    try {
      orders = Orders::read(file);
    } catch (const Error& error) {
      orders.failure = error.what();
    }
  }
}

void Lab::require(const std::string& name, const Command& arguments) {
  if (!is_one_visible_name(name)) throw Misuse("--study must be a folder's name, not {}", name);
  const Lock lock(mutex_);
  Study& study = studies_[name];
  study.checks_arguments = true;
  if (!exists(name) || study.orders.arguments != arguments || !study.orders.failure.empty())
    order(name, {.shall_run = true, .arguments = arguments});
}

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

void Lab::look_after(const std::string& name, Study& study) try {
  if (study.process) {
    const bool was_loading = study.process->url().empty();
    const std::optional<std::string> ending = study.process->poll();
    if (was_loading && !study.process->url().empty()) {
      study.orders.settings = study.process->settings();
      study.orders.write(folder_.orders() / name);
    }
    if (ending) note_exit(name, study, *ending);
  } else if (study.orders.shall_run && !exists(name)) {
    study.orders.shall_run = false;  // Its folder was taken away.
  } else if (study.orders.shall_run) {
    // A study has its own copy of the data, which may be gone by now.
    Orders orders = study.orders;
    if (!std::exchange(study.checks_arguments, false) && StudyReader::exists(place_of(name)))
      orders.arguments.clear();
    ++study.starts;
    study.process = std::make_unique<StudyProcess>(name, producer_, place_of(name).path, orders);
  }
} catch (const std::exception& error) {
  log::warn("{} has failed: {}", name, error.what());
  study.process.reset();
  study.orders.shall_run = false;
  study.orders.failure = error.what();
  exits_.notify_all();
}

void Lab::note_exit(const std::string& name, Study& study, const std::string& ending) {
  const std::unique_ptr<StudyProcess> process = std::move(study.process);
  study.summary = {};  // However long its last commit took.
  exits_.notify_all();
  if (process->is_stopping()) return;
  Orders& orders = study.orders;
  orders.failure = process->error();
  if (orders.failure.empty() && !process->has_finished()) {
    log::warn("{}: its producer {}", name, ending);
    if (study.starts < most_starts) return;
    orders.failure =
        fmt::format("its producer was started {} times, and at last {}", study.starts, ending);
  }
  if (orders.failure.empty()) {
    log::info("{} has ended", name);
  } else {
    log::warn("{} has failed: {}", name, orders.failure);
  }
  orders.shall_run = false;
  orders.write(folder_.orders() / name);
}

/// A study that was made here is known even before it has a folder. Links are not followed.
bool Lab::exists(const std::string& name) {
  if (!is_one_visible_name(name) || fs::is_symlink(place_of(name).path)) return false;
  const auto known = studies_.find(name);
  const bool is_ordered = known != studies_.end() && fs::exists(folder_.orders() / name);
  const auto has_begun = [&] { return known->second.orders.settings.contains("stop"); };
  return (is_ordered && (known->second.process || !has_begun())) ||
         fs::exists(place_of(name).database());
}

Lab::Study& Lab::find(const std::string& name) {
  if (!exists(name)) throw http::StatusError(404, "there is no study {:.100}", name);
  return studies_[name];
}

Json Lab::describe(const std::string& name, Study& study) {
  Json json = study.summary.of(place_of(name));
  const Orders& orders = study.orders;
  if (!orders.failure.empty()) json["failure"] = orders.failure;
  const char* state = json.contains("failure") ? "failed" : "ended";
  if (orders.shall_run) {
    state = orders.settings.value("paused", false) ? "paused" : "running";
    if (!study.process || study.process->url().empty()) state = "loading";
    json.erase("failure");
  } else {
    json["seconds_left"] = nullptr;
  }
  json.update({{"name", name}, {"state", state}});
  return json;
}

Json Lab::describe(const std::string& name) {
  const Lock lock(mutex_);
  return describe(name, find(name));
}

Json Lab::list() {
  std::set<std::string> names;
  for (const fs::path& folder : {folder_.studies(), folder_.orders()}) {
    for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  }
  Json all = Json::array();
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
  const Study& study = find(name);
  return study.process && !study.process->is_stopping() ? study.process->url() : "";
}

void Lab::order(const std::string& name, Orders orders) {
  orders.write(folder_.orders() / name);
  studies_[name].orders = std::move(orders);
  studies_[name].starts = 0;
}

void Lab::require_room() const {
  const auto running =
      std::ranges::count_if(studies_, [](const auto& one) { return one.second.orders.shall_run; });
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
  const fs::path file = folder_.study_files() / (name + ".json");
  write_file(file, to_text(study_file));
  readable.push_back(file);
  order(name, {.shall_run = true, .arguments = {file}, .readable = std::move(readable)});
}

void Lab::resume(const std::string& name, const Json& changes) {
  const Lock lock(mutex_);
  Study& study = find(name);
  if (study.orders.shall_run || study.process)
    throw http::StatusError(409, "{} is loading or stopping", name);
  require_room();
  Orders orders = study.orders;
  orders.shall_run = true;
  orders.failure.clear();
  orders.settings["paused"] = changes.value("paused", false);
  if (StudyReader::exists(place_of(name))) {
    StopConditions stop = StudyReader(place_of(name)).tally().stop;
    stop.update(changes.value("stop", Json::object()));
    orders.settings["stop"] = stop.to_json();
  }
  order(name, std::move(orders));
}

void Lab::note_changes(const std::string& name, const Json& changes) {
  const Lock lock(mutex_);
  Orders& orders = find(name).orders;
  orders.settings.update(changes);
  orders.write(folder_.orders() / name);
}

void Lab::stop(const std::string& name) {
  Lock lock(mutex_);
  stop(name, lock);
}

void Lab::stop(const std::string& name, Lock& lock) {
  Study& study = find(name);
  if (study.orders.shall_run) {
    Orders orders = study.orders;
    orders.shall_run = false;
    order(name, std::move(orders));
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
      fs::rename(folder, removed);
    }
    fs::remove(folder_.orders() / name);
    fs::remove(folder_.study_files() / (name + ".json"));
    studies_[name] = {};  // Not erased, as another thread may be waiting on it.
  }
  fs::remove_all(removed);
}

}  // namespace brood::producer
