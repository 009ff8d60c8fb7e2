#include "router/sqlite/blob_folder.hpp"

#include <sys/stat.h>

#include <unordered_set>

#include "common/blob_file.hpp"
#include "router/sqlite/task_file.hpp"

namespace brood::router {
namespace {

class BlobUpload : public http::Upload {
 public:
  explicit BlobUpload(fs::path path) : path_(std::move(path)) {}

  void write(std::string_view piece) override {
    if (!disk_has_room(path_.parent_path())) throw DiskError("the router's disk is full");
    blob().write(piece);
  }

  http::Response finish() override {
    blob().commit();
    return {.status = 201};
  }

 private:
  // Made on first use, which is off the event loop.
  NewBlob& blob() { return blob_ ? *blob_ : blob_.emplace(path_, path_.filename()); }

  fs::path path_;
  std::optional<NewBlob> blob_;
};

void remove_expired(const fs::path& folder, Seconds retention,
                    const std::unordered_set<std::string>& needed) {
  const auto now = fs::file_time_type::clock::now();
  std::error_code ignored;  // What stays now goes in the next round.
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (needed.contains(name)) {
      fs::last_write_time(entry, now, ignored);
    } else if (is_sha256(name) && now - entry.last_write_time(ignored) > retention && !ignored) {
      fs::remove(entry, ignored);
    }
  }
}

}  // namespace

BlobFolder::BlobFolder(EventLoop& loop, fs::path folder)
    : folder_(std::move(folder)), cleaning_(loop) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw Error("cannot make {}: {}", folder_.string(), error.message());
  lock_ = try_lock(folder_);
  if (!lock_) throw Error("another router is using {}; pass another --store", folder_.string());
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().filename().string().starts_with(NewFile::prefix)) fs::remove(entry);
  }
}

std::unique_ptr<http::Upload> BlobFolder::receive(const std::string& hash) {
  return std::make_unique<BlobUpload>(folder_ / hash);
}

Blobs::Stream BlobFolder::open(const std::string& hash) {
  const auto file = std::make_shared<Descriptor>(open_to_read(folder_ / hash));
  if (!*file) return {};
  futimens(file->get(), nullptr);
  return [file] { return read_piece(*file); };
}

void BlobFolder::remove(const std::string& hash) { fs::remove(folder_ / hash); }

std::string BlobFolder::withdraw(const std::string& hash) {
  const fs::path kept = folder_ / (hash + ".damaged");
  std::error_code ignored;  // Another download may have found it first.
  fs::rename(folder_ / hash, kept, ignored);
  return kept;
}

void BlobFolder::remove_unused(Seconds retention, const Queue& queue) {
  cleaning_.repeat(cleaning_period(retention), [this, retention, &queue] {
    std::unordered_set<std::string> needed;
    for (const auto& [hash, tasks] : queue.blobs()) needed.insert(hash);
    cleaner_.post([this, retention, needed] { remove_expired(folder_, retention, needed); });
  });
}

}  // namespace brood::router
