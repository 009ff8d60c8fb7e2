#include "router/blob_store.hpp"

#include <sys/stat.h>

#include "common/blob_file.hpp"
#include "router/store.hpp"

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

}  // namespace

BlobStore::BlobStore(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw Error("cannot make {}: {}", folder_.string(), error.message());
  lock_ = try_lock(folder_);
  if (!lock_) throw Error("another router is using {}; pass another --store", folder_.string());
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().filename().string().starts_with(NewFile::prefix)) fs::remove(entry);
  }
}

std::unique_ptr<http::Upload> BlobStore::receive(const std::string& hash) const {
  return std::make_unique<BlobUpload>(path_of(hash));
}

http::Response BlobStore::serve(const std::string& hash) const {
  const auto file = std::make_shared<Descriptor>(open_to_read(path_of(hash)));
  if (!*file) throw http::StatusError(404, "there is no blob {}", hash);
  futimens(file->get(), nullptr);
  return {.content_type = "application/octet-stream",
          .stream = [file] { return read_piece(*file); }};
}

void BlobStore::remove_unused(Seconds retention,
                              const std::unordered_set<std::string>& needed) const {
  const auto now = fs::file_time_type::clock::now();
  std::error_code ignored;  // What stays now goes in the next round.
  for (const auto& entry : fs::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (needed.contains(name)) {
      fs::last_write_time(entry, now, ignored);
    } else if (is_sha256(name) && now - entry.last_write_time(ignored) > retention && !ignored) {
      fs::remove(entry, ignored);
    }
  }
}

fs::path BlobStore::path_of(const std::string& hash) const {
  if (!is_sha256(hash)) throw Misuse("a blob's name is its SHA-256 in lower-case hex");
  return folder_ / hash;
}

}  // namespace brood::router
