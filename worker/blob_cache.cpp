#include "worker/blob_cache.hpp"

#include <sys/stat.h>

#include <fstream>

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "common/stopping.hpp"

namespace brood::worker {
namespace {

constexpr std::chrono::hours trust_period{24};
constexpr std::chrono::minutes use_resolution{1};
constexpr std::size_t many_blobs = 100;

/// A file that cannot be read has no hash.
std::string hash_of_file(const Descriptor& file) {
  try {
    Sha256 hash;
    for (std::string piece; !(piece = read_piece(file)).empty();) hash.add(piece);
    return hash.finish();
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

void BlobCache::prove() const {
  const std::string name = random_hex(32);
  BlobLocks(records()).begin_use(name);
  const fs::path probe = folder_ / (std::string(NewFile::prefix) + name);
  write_file(probe, name);
  const bool is_kept = read_file(probe) == name;
  fs::remove(probe);
  if (!is_kept) throw Error("{} does not keep what is written there", folder_.string());
}

BlobCache::Use::~Use() {
  for (const auto& [hash, repairs] : repairs_when_loaded_) cache_.end_use(hash);
  for (const std::string& hash : spent_) {
    if (repairs_when_loaded_.contains(hash)) cache_.try_to_evict(hash);
  }
}

bool BlobCache::Use::load(const std::vector<std::string>& hashes, const Fetch& fetch,
                          const std::stop_token& stop) {
  if (hashes.empty()) return true;
  cache_.renew_locks();
  for (const std::string& hash : hashes) {
    if (repairs_when_loaded_.contains(hash)) continue;
    cache_.begin_use(hash);
    repairs_when_loaded_[hash] = 0;
  }
  bool has_fetched = false;
  for (auto& [hash, repairs] : repairs_when_loaded_) {
    Blob& blob = cache_.blob_in_use(hash);
    const std::scoped_lock lock(blob.mutex);
    if (stop.stop_requested()) return false;
    const Condition condition = cache_.check(hash, blob);
    if (condition == Condition::damaged)
      log::warn("{} has changed on disk; fetching it again", (cache_.folder_ / hash).string());
    if (condition != Condition::sound) {
      if (!cache_.fetch_once(hash, blob, fetch, stop)) return false;
      has_fetched = true;
    }
    cache_.note_use(hash, blob);
    repairs = blob.repairs;
  }
  if (has_fetched) cache_.evict();
  return true;
}

void BlobCache::Use::confirm() const {
  for (const auto& [hash, repairs] : repairs_when_loaded_) {
    Blob& blob = cache_.blob_in_use(hash);
    const std::scoped_lock lock(blob.mutex);
    if (cache_.check(hash, blob) == Condition::damaged || blob.repairs != repairs)
      throw Error("{} changed on disk while the task ran", (cache_.folder_ / hash).string());
  }
}

void BlobCache::renew_locks() {
  const std::scoped_lock lock(mutex_);
  if (locks_ && !locks_->is_stale()) return;
  locks_ = BlobLocks(records());
  for (const auto& [hash, blob] : blobs_) {
    if (blob.users > 0) locks_->begin_use(hash);
  }
}

void BlobCache::begin_use(const std::string& hash) {
  const std::scoped_lock lock(mutex_);
  Blob& blob = blobs_[hash];
  if (blob.users == 0 && locks_) locks_->begin_use(hash);
  ++blob.users;
}

void BlobCache::end_use(const std::string& hash) {
  const std::scoped_lock lock(mutex_);
  if (--blobs_[hash].users == 0 && locks_) locks_->end_use(hash);
}

BlobCache::Blob& BlobCache::blob_in_use(const std::string& hash) {
  const std::scoped_lock lock(mutex_);
  return blobs_.at(hash);
}

BlobCache::Condition BlobCache::check(const std::string& hash, Blob& blob) {
  // Opening makes an NFS client ask its server, where `stat` alone may answer from memory.
  const Descriptor file = open_to_read(folder_ / hash);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    if (errno != ENOENT && errno != ESTALE)
      throw Error("cannot read {}: {}", (folder_ / hash).string(), last_system_error());
    blob.sound.reset();
    return Condition::missing;
  }
  const FileState state{
      .inode = status.st_ino,
      .size = status.st_size,
      .changed_ns = status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
  if (blob.sound == state && since(blob.hashed) < trust_period) return Condition::sound;

  ++hashings_;
  const bool is_sound = hash_of_file(file) == hash;
  // Another worker may have found it damaged first, and replaced it.
  const bool is_replaced = blob.sound && blob.sound->inode != state.inode;
  if (!is_sound || is_replaced) blob.repairs = ++repairs_;
  blob.sound = is_sound ? std::optional(state) : std::nullopt;
  blob.hashed = Clock::now();
  return is_sound ? Condition::sound : Condition::damaged;
}

bool BlobCache::fetch_once(const std::string& hash, Blob& blob, const Fetch& fetch,
                           const std::stop_token& stop) {
  // Workers mostly want the same blob at the same moment; one of them fetches it.
  const BlobLocks fetching(records());
  for (Backoff pause(Seconds(0.2)); !fetching.try_to_fetch(hash);) {
    if (!pause.wait(stop)) return false;
  }
  if (check(hash, blob) == Condition::sound) return true;
  fetch(hash, folder_ / hash);
  if (check(hash, blob) != Condition::sound)
    throw Error("{} does not keep what is written there", (folder_ / hash).string());
  return true;
}

/// In a file of its own, as touching the blob would look like a change to it.
void BlobCache::note_use(const std::string& hash, Blob& blob) const {
  if (blob.use_noted && since(*blob.use_noted) < use_resolution) return;
  blob.use_noted = Clock::now();
  const std::ofstream truncated(use_record(hash));
}

bool BlobCache::try_to_evict(const std::string& hash) try {
  {
    // This lock must end before `mutex_` is taken, as `begin_use` holds `mutex_` while it waits.
    const BlobLocks evicting(records());
    if (!evicting.try_to_evict(hash)) return false;
    std::error_code gone;  // Another worker may have been first.
    fs::remove(folder_ / hash, gone);
    fs::remove(use_record(hash), gone);
  }
  const std::scoped_lock lock(mutex_);
  if (const auto blob = blobs_.find(hash); blob != blobs_.end() && blob->second.users == 0)
    blobs_.erase(blob);
  return true;
} catch (const std::exception& error) {
  log::warn("cannot remove {} from the cache: {}", hash, error.what());
  return false;
}

void BlobCache::evict() {
  // Going through many small blobs takes long, and fetching one more then changes little.
  const Time start = Clock::now();
  if (start < next_eviction_.load()) return;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::multimap<fs::file_time_type, std::pair<std::string, std::uint64_t>> by_last_use;
  std::uint64_t total = 0;
  std::error_code gone;  // Another worker may be evicting too.
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const auto written = entry.last_write_time(gone);
    const auto size = entry.file_size(gone);
    if (gone) continue;
    if (name.starts_with(NewFile::prefix) && written < yesterday) fs::remove(entry, gone);
    if (!is_sha256(name)) continue;
    const auto used = std::max(written, fs::last_write_time(use_record(name), gone));
    by_last_use.emplace(used, std::pair(name, size));
    total += size;
  }
  for (const auto& [used, blob] : by_last_use) {
    if (total <= max_bytes_) break;
    const auto& [hash, size] = blob;
    if (try_to_evict(hash)) total -= size;
  }
  if (by_last_use.size() > many_blobs) next_eviction_ = start + 200 * (Clock::now() - start);
  const std::scoped_lock lock(mutex_);
  std::erase_if(blobs_, [](const auto& entry) {
    return entry.second.users == 0 && since(entry.second.hashed) > trust_period;
  });
}

}  // namespace brood::worker
