// A file that the user did not name is replaced only if brood wrote it.
#pragma once

#include "common/files.hpp"

namespace brood {

/// Whether nothing has this name, or a file with `mark` in its first 100 bytes.
inline bool may_replace(const fs::path& file, std::string_view mark) {
  if (!fs::exists(fs::symlink_status(file))) return true;
  if (!fs::is_regular_file(file)) return false;
  const Descriptor opened = open_to_read(file);
  return opened && read_piece(opened).substr(0, 100).find(mark) != std::string::npos;
}

/// `what` is like `header`.
inline void require_may_replace(const fs::path& file, std::string_view mark, std::string_view what,
                                std::string_view way_out) {
  if (!may_replace(file, mark)) {
    throw Misuse("{} would be overwritten, and is no {} that brood wrote; move it away, or {}",
                 file.string(), what, way_out);
  }
}

}  // namespace brood
