#include "producer/store/folder.hpp"

#include <sys/file.h>

#include "common/crypto.hpp"

namespace brood::producer {
namespace {

[[noreturn]] void refuse_file(const fs::path& file, std::string_view fault) {
  throw Error("{} {}; restore it from a copy of the study", file.string(), fault);
}

constexpr std::string_view changed_on_disk = "is damaged: it is not what the study stored";

}  // namespace

bool StudyFolder::is_in_use() const {
  const Descriptor folder = open_to_read(path);
  return folder && flock(folder.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void require_intact(const fs::path& file, const std::string& hash) {
  if (!fs::is_regular_file(file)) refuse_file(file, "is missing");
  const Descriptor opened = open_to_read(file);
  if (!opened) throw Error("cannot read {}: {}", file.string(), last_system_error());
  Sha256 actual;
  for (std::string piece; !(piece = read_piece(opened)).empty();) actual.add(piece);
  if (actual.finish() != hash) refuse_file(file, changed_on_disk);
}

std::string read_intact(const fs::path& file, const std::string& hash) {
  if (!fs::is_regular_file(file)) refuse_file(file, "is missing");
  std::string bytes = read_file(file);
  if (sha256(bytes) != hash) refuse_file(file, changed_on_disk);
  return bytes;
}

}  // namespace brood::producer
