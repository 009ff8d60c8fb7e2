// A file that the user did not name is replaced only if brood wrote it.
#pragma once

#include "common/files.hpp"

namespace brood {

/// Tells one kind of brood's files by its first 1,000 bytes.
using IsOwn = bool (*)(const std::string& start);

inline bool may_replace(const fs::path& file, IsOwn is_own) {
  if (!fs::exists(fs::symlink_status(file))) return true;
  if (!fs::is_regular_file(file)) return false;
  const Descriptor opened = open_to_read(file);
  return opened && is_own(read_piece(opened).substr(0, 1000));
}

/// `what` is like `header`.
inline void require_may_replace(const fs::path& file, IsOwn is_own, std::string_view what,
                                std::string_view way_out) {
  if (!may_replace(file, is_own)) {
    throw Misuse("{} would be overwritten, and is no {} that brood wrote; move it away, or {}",
                 file.string(), what, way_out);
  }
}

}  // namespace brood
