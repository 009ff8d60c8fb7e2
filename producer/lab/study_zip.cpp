#include "producer/lab/study_zip.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include "common/crypto.hpp"
#include "producer/lab/utf8_names.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {
namespace {

/// Open ones can be read to their end, whatever the study removes meanwhile.
using OpenFiles = std::map<fs::path, Descriptor>;

void open_files(const StudyFolder& folder, OpenFiles& files) {
  for (fs::recursive_directory_iterator entry(folder.path), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.')) entry.disable_recursion_pending();
    if (name.starts_with('.') || name.starts_with("study.db") || entry->is_symlink() ||
        !entry->is_regular_file())
      continue;
    if (Descriptor file = open_to_read(*entry))
      files.try_emplace(entry->path().lexically_relative(folder.path.parent_path()),
                        std::move(file));
  }
}

class Zip {
 public:
  explicit Zip(OpenFiles files) : files_(std::move(files)) {
    archive_write_set_format_zip(writer_.get());
    archive_write_set_options(writer_.get(), "zip:compression-level=1");
    archive_write_set_bytes_per_block(writer_.get(), 0);
    const auto append = [](archive*, void* text, const void* bytes,
                           std::size_t size) -> la_ssize_t {
      static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
      return static_cast<la_ssize_t>(size);
    };
    check(archive_write_open(writer_.get(), &written_, nullptr, append, nullptr));
  }

  std::string next_piece() {
    const Utf8Names names;
    while (written_.empty() && (current_ || !files_.empty())) {
      if (!current_) begin_file();
      const std::string piece = read_piece(current_);
      check(archive_write_data(writer_.get(), piece.data(), piece.size()));
      if (piece.empty()) current_ = Descriptor();
      if (!current_ && files_.empty()) check(archive_write_close(writer_.get()));
    }
    return std::exchange(written_, {});
  }

 private:
  void check(la_ssize_t status) const {
    if (status < 0) throw Error("cannot pack the study: {}", archive_error_string(writer_.get()));
  }

  void begin_file() {
    auto file = files_.extract(files_.begin());
    current_ = std::move(file.mapped());
    struct stat status{};
    fstat(current_.get(), &status);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_copy_stat(entry.get(), &status);
    archive_entry_set_pathname(entry.get(), file.key().c_str());
    check(archive_write_header(writer_.get(), entry.get()));
  }

  OpenFiles files_;
  Descriptor current_;
  std::string written_;
  std::unique_ptr<archive, int (*)(archive*)> writer_{archive_write_new(), archive_write_free};
};

}  // namespace

std::function<std::string()> stream_study(const StudyFolder& folder, const fs::path& scratch) {
  // Before and after the copy, so that no file that it names has come or gone unseen.
  OpenFiles files;
  open_files(folder, files);
  const fs::path copy = scratch / random_hex(8);
  StudyReader(folder).copy_database_to(copy);
  files[folder.database().lexically_relative(folder.path.parent_path())] = open_to_read(copy);
  fs::remove(copy);
  open_files(folder, files);
  return std::bind_front(&Zip::next_piece, std::make_shared<Zip>(std::move(files)));
}

}  // namespace brood::producer
