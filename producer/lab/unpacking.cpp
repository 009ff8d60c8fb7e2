#include "producer/lab/unpacking.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "common/http/message.hpp"
#include "common/json.hpp"
#include "common/utf8_names.hpp"

namespace brood::producer {
namespace {

constexpr std::ptrdiff_t max_depth = 50;
constexpr std::string_view how_to_repack =
    "pack the folder again with 7-Zip, as a zip with the method Deflate and the parameter cu=on";

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

[[noreturn]] void refuse(const Reader& reader) {
  const char* given = archive_error_string(reader.get());
  const std::string_view cause = given != nullptr ? given : "it is damaged";
  if (cause.starts_with("Unsupported ZIP compression method")) {
    const bool is_deflate64 = cause.find("deflation-64") != std::string_view::npos;
    throw Misuse("brood cannot unpack this zip file: {}; {}",
                 is_deflate64 ? "it uses Deflate64, as Windows does for large files" : cause,
                 how_to_repack);
  }
  throw Misuse("this is no whole zip or tar file: {}", cause);
}

/// libarchive takes the end of the file for the end of a tar archive, whose own mark is zeros.
void require_end_mark(const Reader& reader) {
  const bool is_tar =
      (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
  if (is_tar && archive_filter_bytes(reader.get(), 0) == archive_read_header_position(reader.get()))
    throw Misuse(
        "this is no whole tar file: it is cut short after an entry; pack or copy it again");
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
  const char* given = archive_entry_pathname_utf8(entry);
  if (given == nullptr || archive_entry_pathname_w(entry) == nullptr) {
    const char* bytes = archive_entry_pathname(entry);
    throw Misuse("the archive has a name that is no UTF-8, as Windows writes umlauts: {:.200}; {}",
                 to_text(bytes != nullptr ? bytes : ""), how_to_repack);
  }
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
    if (status == ARCHIVE_EOF) return require_end_mark(reader);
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
