// The router's blobs: one file each in a folder, kept for a while after their last use.
#pragma once

#include <memory>
#include <string>
#include <unordered_set>

#include "common/files.hpp"
#include "common/http/routes.hpp"

namespace brood::router {

class BlobStore {
 public:
  /// Throws if another router has the folder.
  explicit BlobStore(fs::path folder);

  std::unique_ptr<http::Upload> receive(const std::string& hash) const;
  /// Counts as a use. Throws a 404 if there is no such blob.
  http::Response serve(const std::string& hash) const;

  /// Blocks. Blobs in `needed` count as used now.
  void remove_unused(Seconds retention, const std::unordered_set<std::string>& needed) const;

 private:
  fs::path path_of(const std::string& hash) const;

  fs::path folder_;
  Descriptor lock_;
};

}  // namespace brood::router
