// The blobs that this machine has fetched, bounded in size. Any workers may share the folder.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/time.hpp"
#include "worker/blob_locks.hpp"

namespace brood::worker {

/// A file is hashed when it is first used, when it has changed, and once a day. For any thread.
class BlobCache {
 public:
  BlobCache(const fs::path& folder, std::uint64_t max_bytes)
      : folder_(fs::absolute(folder)), max_bytes_(max_bytes) {}

  /// Throws unless the folder takes locks and files.
  void prove() const;

  /// Must put bytes with that hash at `destination`, or throw.
  using Fetch = std::function<void(const std::string& hash, const fs::path& destination)>;

  /// One task's use of blobs. No worker evicts them meanwhile, even to keep the cache's bound.
  class Use {
   public:
    explicit Use(BlobCache& cache) : cache_(cache) {}
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

    /// Fetches those that are missing or damaged. False on `stop`. May be called again.
    bool load(const std::vector<std::string>& hashes, const Fetch& fetch,
              const std::stop_token& stop = {});
    /// Throws if one was damaged since `load`.
    void confirm() const;
    /// Those of these that this use has loaded leave the cache at its end, unless others use them.
    void evict_afterwards(std::vector<std::string> hashes) { spent_ = std::move(hashes); }

   private:
    BlobCache& cache_;
    std::map<std::string, std::uint64_t> repairs_when_loaded_;  // By hash.
    std::vector<std::string> spent_;
  };

  /// Grows whenever a file may have held wrong bytes, which an evaluator may still have.
  std::uint64_t repairs() const { return repairs_; }
  /// How many times a file was hashed.
  std::uint64_t hashings() const { return hashings_; }
  const fs::path& folder() const { return folder_; }

 private:
  /// What a write to a file changes.
  struct FileState {
    bool operator==(const FileState&) const = default;

    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t changed_ns = 0;
  };
  struct Blob {
    int users = 0;     // Under the cache's mutex.
    std::mutex mutex;  // For the rest.
    std::optional<FileState> sound;
    Time hashed;
    std::optional<Time> use_noted;
    std::uint64_t repairs = 0;
  };
  enum class Condition { sound, missing, damaged };

  void begin_use(const std::string& hash);
  void end_use(const std::string& hash);
  void renew_locks();
  Blob& blob_in_use(const std::string& hash);

  // For these, the caller holds the blob's mutex.
  Condition check(const std::string& hash, Blob& blob);
  bool fetch_once(const std::string& hash, Blob& blob, const Fetch& fetch,
                  const std::stop_token& stop);
  void note_use(const std::string& hash, Blob& blob) const;

  void evict();
  /// False if a worker uses the blob.
  bool try_to_evict(const std::string& hash);
  fs::path records() const { return folder_ / ".records"; }
  fs::path use_record(const std::string& hash) const { return records() / (hash + ".used"); }

  fs::path folder_;
  std::uint64_t max_bytes_;
  std::mutex mutex_;
  std::optional<BlobLocks> locks_;
  std::map<std::string, Blob> blobs_;
  std::atomic<Time> next_eviction_;
  std::atomic<std::uint64_t> repairs_ = 0;
  std::atomic<std::uint64_t> hashings_ = 0;
};

}  // namespace brood::worker
