#include "worker/blob_cache.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <map>

#include "common/crypto.hpp"
#include "common/stopping.hpp"

namespace brood::worker {

Descriptor BlobCache::hold(const std::string& hash, const Fetch& fetch,
                           const std::stop_token& stop) {
  if (Descriptor held = try_hold(hash)) return held;
  fs::create_directories(folder_);
  // A machine's slots mostly want the same blob at the same moment; one of them fetches it.
  Descriptor fetching;
  Descriptor held;
  for (Backoff pause(Seconds(0.2)); !(held = try_hold(hash));) {
    if (!fetching) {
      fetching = try_lock(folder_);
      if (!fetching && errno != EWOULDBLOCK)
        throw Error("cannot lock {}: {}; pass another --cache", folder_.string(),
                    last_system_error());
      if (!fetching && !pause.wait(stop)) return held;
      continue;
    }
    if (fs::exists(folder_ / hash) && !open_to_read(folder_ / hash)) {
      throw Error("cannot read {}: {}", (folder_ / hash).string(), last_system_error());
    }
    fetch(folder_ / hash);
  }
  if (fetching) evict();
  return held;
}

Descriptor BlobCache::try_hold(const std::string& hash) const {
  Descriptor file = open_to_read(folder_ / hash);
  if (!file) return file;
  flock(file.get(), LOCK_SH);
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || status.st_nlink == 0)
    return Descriptor();  // Just evicted.
  futimens(file.get(), nullptr);
  return file;
}

void BlobCache::evict() const {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::multimap<fs::file_time_type, std::pair<fs::path, std::uint64_t>> by_last_use;
  std::uint64_t total = 0;
  std::error_code gone;  // Another worker may be evicting too.
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const auto used = entry.last_write_time(gone);
    const auto size = entry.file_size(gone);
    if (gone) continue;
    if (name.starts_with(NewFile::prefix) && used < yesterday) fs::remove(entry, gone);
    if (!is_sha256(name)) continue;
    by_last_use.emplace(used, std::pair(entry.path(), size));
    total += size;
  }
  for (const auto& [used, blob] : by_last_use) {
    if (total <= max_bytes_) break;
    if (const Descriptor unused = try_lock(blob.first)) {
      fs::remove(blob.first, gone);
      total -= blob.second;
    }
  }
}

}  // namespace brood::worker
