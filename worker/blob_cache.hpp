// The blobs that this machine has fetched, bounded in size and shared by all of its workers.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "common/files.hpp"

namespace brood::worker {

class BlobCache {
 public:
  BlobCache(const fs::path& folder, std::uint64_t max_bytes)
      : folder_(fs::absolute(folder)), max_bytes_(max_bytes) {}

  using Fetch = std::function<void(const fs::path& destination)>;

  /// Puts the blob into the folder unless it is there. No worker evicts it while the returned
  /// descriptor lives, so blobs in use may take the cache over its bound. Empty on `stop`.
  Descriptor hold(const std::string& hash, const Fetch& fetch, const std::stop_token& stop = {});

  const fs::path& folder() const { return folder_; }

 private:
  Descriptor try_hold(const std::string& hash) const;
  void evict() const;

  fs::path folder_;
  std::uint64_t max_bytes_;
};

}  // namespace brood::worker
