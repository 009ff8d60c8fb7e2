#include "common/temporary_root.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "common/files.hpp"
#include "common/host.hpp"

namespace brood {
namespace {

/// Machines may share a TMPDIR, but not see each other's locks there.
std::string root_prefix() { return fmt::format("brood-temporary.{}_", host_name()); }

Descriptor open_folder(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

struct LockedRoot {
  ~LockedRoot() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  std::mutex mutex;
  fs::path path;
  Descriptor lock;
};

}  // namespace

fs::path temporary_root() {
  static LockedRoot root;
  const std::scoped_lock guard(root.mutex);
  // Until the folder is locked, another process may take it for abandoned.
  while (!fs::exists(root.path)) {
    std::string name = fs::temp_directory_path() / (root_prefix() + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
      throw DiskError("cannot make a folder like {}: {}", name, last_system_error());
    root.path = name;
    root.lock = open_folder(root.path);
    flock(root.lock.get(), LOCK_EX);
  }
  return root.path;
}

void remove_abandoned_roots() {
  const std::string prefix = root_prefix();
  std::error_code error;
  for (fs::directory_iterator entry(fs::temp_directory_path(error), error), end; entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    const Descriptor folder = open_folder(entry->path());
    struct stat status{};
    if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
        flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      fs::remove_all(entry->path(), error);
  }
}

}  // namespace brood
