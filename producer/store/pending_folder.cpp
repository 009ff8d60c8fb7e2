#include "producer/store/pending_folder.hpp"

#include <unistd.h>

#include <thread>

#include "common/signals.hpp"

namespace brood::producer {
namespace {

constexpr std::string_view staging_name = ".staging";

fs::path create_numbered_folder() {
  for (int number = 1;; ++number) {
    const fs::path folder = fmt::format("brood-study-{}", number);
    if (!fs::exists(folder) && fs::create_directory(folder)) return folder;
  }
}

void remove_quietly(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace

PendingFolder::PendingFolder(fs::path path, Seconds patience) : folder_{std::move(path)} {
  fs::path& place = folder_.path;
  if (place.empty()) made_folders_.push_back(place = create_numbered_folder());
  if (fs::exists(place) && !fs::is_directory(place))
    throw Misuse("--out must be a folder, but {} is a file", place.string());
  for (fs::path above = fs::absolute(place); !fs::exists(above); above = above.parent_path())
    made_folders_.push_back(above);

  std::error_code error;
  fs::create_directories(place, error);
  if (error) {
    remove_made_folders();
    throw DiskError("cannot make the folder {}: {}", place.string(), error.message());
  }
  if (access(place.c_str(), W_OK) != 0) {
    throw Error(
        "cannot write to {}: {}; a search needs that, but brood show and brood export do not",
        place.string(), last_system_error());
  }
  // `StudyFolder::is_in_use` holds the lock for a moment.
  patience = std::max(patience, Seconds(0.2));
  for (const Time start = Clock::now(); !(lock_ = try_lock(place)) && since(start) < patience;)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  if (!lock_) {
    throw Error("another brood is working on {0}; to watch it, run brood show {0}", place.string());
  }
  remove_on_signal({place / staging_name}, made_folders_);
}

PendingFolder::~PendingFolder() {
  remove_quietly(folder_.path / staging_name);
  if (began_study_) {
    remove_study_files();
    remove_quietly(folder_.starting());
  }
  remove_made_folders();
}

fs::path PendingFolder::staging() {
  fs::path staging = folder_.path / staging_name;
  fs::remove_all(staging);
  fs::create_directory(staging);
  return staging;
}

void PendingFolder::begin_study() {
  if (fs::exists(folder_.starting())) remove_study_files();
  for (const fs::path& file : {folder_.fingerprint(), folder_.shards(), folder_.earlier_test_data(),
                               folder_.earlier_model(), folder_.weights(), folder_.pools()}) {
    if (fs::exists(file)) throw Misuse("{} is in the way; pass another --out", file.string());
  }
  std::vector<fs::path> unfinished = study_files();
  unfinished.insert(unfinished.end(), {folder_.path / staging_name, folder_.starting()});
  remove_on_signal(unfinished, made_folders_);
  write_file(folder_.starting(), "");
  began_study_ = true;
}

void PendingFolder::keep() {
  began_study_ = false;
  made_folders_.clear();
  remove_on_signal({folder_.path / staging_name}, {});
  fs::remove(folder_.starting());
  fs::remove_all(folder_.path / staging_name);
}

std::vector<fs::path> PendingFolder::study_files() const {
  std::vector files{folder_.training_data(), folder_.test_data(),   folder_.earlier_test_data(),
                    folder_.earlier_model(), folder_.fingerprint(), folder_.shards(),
                    folder_.weights()};
  for (const char* suffix : {"", "-wal", "-shm", "-journal", "-lock"})
    files.emplace_back(folder_.database().string() + suffix);
  return files;
}

void PendingFolder::remove_study_files() const {
  for (const fs::path& file : study_files()) remove_quietly(file);
}

/// One that somebody else has put a file into stays.
void PendingFolder::remove_made_folders() const {
  for (const fs::path& folder : made_folders_) rmdir(folder.c_str());
}

}  // namespace brood::producer
