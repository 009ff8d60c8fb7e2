#include "common/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include <system_error>

#include "common/crypto.hpp"
#include "common/temporary_root.hpp"

namespace brood {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string last_system_error() { return std::generic_category().message(errno); }

namespace {

std::vector<fs::path>& readable_places() {
  static std::vector<fs::path> places;  // None for no limit.
  return places;
}

fs::path resolved(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool begins_with(const fs::path& path, const fs::path& start) {
  const auto rest = std::ranges::mismatch(start, path).in1;
  return rest == start.end() || rest->empty();
}

}  // namespace

bool is_inside(const fs::path& path, const fs::path& folder) {
  return begins_with(resolved(path), resolved(folder));
}

void confine_reading(const std::vector<fs::path>& places) {
  readable_places().emplace_back("/proc/sys/kernel/random/boot_id");  // A lock names its machine.
  for (const fs::path& place : places) readable_places().push_back(resolved(place));
}

void require_may_read(const fs::path& path) {
  if (readable_places().empty()) return;
  if (std::ranges::none_of(readable_places(), std::bind_front(begins_with, resolved(path))))
    throw Error("{} leads out of the data that this server offers", path.string());
}

Descriptor open_to_read(const fs::path& path) {
  require_may_read(path);
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

std::string read_piece(const Descriptor& file) {
  std::string piece(1 << 18, '\0');
  const auto size = read(file.get(), piece.data(), piece.size());
  if (size < 0) throw Error("cannot read a file: {}", last_system_error());
  piece.resize(size);
  return piece;
}

std::string read_file(const fs::path& path) {
  const Descriptor file = open_to_read(path);
  std::error_code unknown;
  const auto expected = fs::file_size(path, unknown);
  std::string bytes(unknown ? 4096 : expected + 1, '\0');
  for (std::size_t filled = 0; file;) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    const auto size = read(file.get(), &bytes[filled], bytes.size() - filled);
    if (size < 0) break;
    filled += size;
    if (size == 0) {
      bytes.resize(filled);
      return bytes;
    }
  }
  throw Error("cannot read {}: {}", path.string(), last_system_error());
}

NewFile::NewFile(fs::path path)
    : path_(std::move(path)),
      partial_(fs::absolute(path_).parent_path() / (std::string(prefix) + random_hex(8))),
      file_(open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (!file_) fail();
}

NewFile::~NewFile() { unlink(partial_.c_str()); }

void NewFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = ::write(file_.get(), bytes.data(), bytes.size());
    if (size < 0) fail();
    bytes.remove_prefix(size);
  }
}

void NewFile::commit() {
  if (fdatasync(file_.get()) != 0 || rename(partial_.c_str(), path_.c_str()) != 0) fail();
  if (fsync(open_to_read(partial_.parent_path()).get()) != 0) fail();
}

void NewFile::fail() const {
  throw DiskError("cannot write {}: {}", path_.string(), last_system_error());
}

void write_file(const fs::path& path, std::string_view bytes) {
  NewFile file(path);
  file.write(bytes);
  file.commit();
}

Descriptor try_lock(const fs::path& path) {
  Descriptor file = open_to_read(path);
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) throw Error("cannot lock {}: {}", path.string(), last_system_error());
  return Descriptor();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (temporary_root() / "XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a folder like {}: {}", name, last_system_error());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace brood
