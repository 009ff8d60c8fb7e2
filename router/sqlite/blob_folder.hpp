// Blobs as one file each in a folder.
#pragma once

#include "common/event_loop.hpp"
#include "common/files.hpp"
#include "router/blobs.hpp"
#include "router/sqlite/queue.hpp"

namespace brood::router {

class BlobFolder : public Blobs {
 public:
  /// Throws if another router has the folder.
  BlobFolder(EventLoop& loop, fs::path folder);

  std::unique_ptr<http::Upload> receive(const std::string& hash) override;
  Stream open(const std::string& hash) override;
  void remove(const std::string& hash) override;
  std::string withdraw(const std::string& hash) override;

  /// From now on. Blobs that the queue's tasks name count as used.
  void remove_unused(Seconds retention, const Queue& queue);

 private:
  fs::path folder_;
  Descriptor lock_;
  Timer cleaning_;
  SideThread cleaner_;
};

}  // namespace brood::router
