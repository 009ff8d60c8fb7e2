#include "producer/lab/study_zip.hpp"

#include <sys/stat.h>

#include "common/crypto.hpp"
#include "common/utf8_names.hpp"
#include "common/zip_writer.hpp"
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
  explicit Zip(OpenFiles files) : files_(std::move(files)) {}

  std::string next_piece() {
    const Utf8Names names;
    std::string packed;
    while (packed.empty() && (current_ || !files_.empty())) {
      if (!current_) begin_file();
      const std::string piece = read_piece(current_);
      writer_.write(piece);
      if (piece.empty()) current_ = Descriptor();
      if (!current_ && files_.empty()) writer_.close();
      packed = writer_.take();
    }
    return packed;
  }

 private:
  void begin_file() {
    auto file = files_.extract(files_.begin());
    current_ = std::move(file.mapped());
    struct stat status{};
    fstat(current_.get(), &status);
    writer_.begin_file(file.key(), status.st_size, status.st_mtime);
  }

  OpenFiles files_;
  Descriptor current_;
  ZipWriter writer_;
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

std::function<std::string()> stream_unpacked_files(const fs::path& folder) {
  OpenFiles files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (!fs::is_regular_file(file) || file.extension() == ".zip") continue;
    Descriptor opened = open_to_read(file);
    if (!opened) throw Error("cannot read {}: {}", file.string(), last_system_error());
    files[file.lexically_relative(folder)] = std::move(opened);
  }
  return std::bind_front(&Zip::next_piece, std::make_shared<Zip>(std::move(files)));
}

}  // namespace brood::producer
