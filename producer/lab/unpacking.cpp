#include "producer/lab/unpacking.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "common/http/message.hpp"
#include "producer/lab/utf8_names.hpp"

namespace brood::producer {
namespace {

constexpr std::ptrdiff_t max_depth = 50;

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

[[noreturn]] void refuse(const Reader& reader) {
  const char* cause = archive_error_string(reader.get());
  throw Misuse("this is no whole zip or tar file: {}", cause != nullptr ? cause : "it is damaged");
}

Reader open_archive(const fs::path& file) {
  Reader reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz})
    support(reader.get());
  if (archive_read_open_filename(reader.get(), file.c_str(), 1 << 16) != ARCHIVE_OK) refuse(reader);
  return reader;
}

fs::path checked_name(archive_entry* entry) {
  const char* given = archive_entry_pathname(entry);
  if (given == nullptr) throw Misuse("the archive has a name that cannot be read");
  const fs::path name = given;
  if (name.is_absolute() || std::ranges::count(name, fs::path("..")) > 0)
    throw Misuse("the archive has {:.200}, which lies outside its folder", given);
  if (std::ranges::distance(name) > max_depth)
    throw Misuse("the archive has folders over {} deep", max_depth);
  const auto type = archive_entry_filetype(entry);
  if ((type != AE_IFREG && type != AE_IFDIR) || archive_entry_hardlink(entry) != nullptr)
    throw Misuse(
        "the archive has {:.200}, which is a link or a special file; pack the files themselves",
        given);
  return name;
}

}  // namespace

void unpack(const fs::path& file, const fs::path& folder, const UnpackingLimits& limits) try {
  const Utf8Names names;
  const Reader reader = open_archive(file);
  std::string piece(1 << 16, '\0');
  std::uint64_t bytes = 0;
  for (std::uint64_t entries = 1;; ++entries) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) return;
    if (status < ARCHIVE_WARN) refuse(reader);
    if (entries > limits.entries)
      throw http::StatusError(413, "an archive may have {} entries", limits.entries);
    const fs::path path = folder / checked_name(entry);
    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    fs::create_directories(is_folder ? path : path.parent_path());
    if (is_folder) continue;

    std::ofstream out(path, std::ios::binary);
    if (!out) throw fs::filesystem_error("", path, std::error_code(errno, std::generic_category()));
    while (const auto size = archive_read_data(reader.get(), piece.data(), piece.size())) {
      if (size < 0) refuse(reader);
      bytes += size;
      if (bytes > limits.megabytes << 20)
        throw http::StatusError(413, "an archive may unpack to {} MB", limits.megabytes);
      out.write(piece.data(), size);
    }
    if (!out.flush()) throw DiskError("cannot unpack the archive: {}", last_system_error());
  }
} catch (const fs::filesystem_error& error) {
  throw Misuse("cannot unpack {:.200}: {}", error.path1().lexically_relative(folder).string(),
               error.code().message());
}

}  // namespace brood::producer
