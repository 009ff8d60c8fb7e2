// The programs of FFmpeg, which are installed with brood's libraries.
#pragma once

#include "common/process.hpp"

namespace brood::datasets {

/// `name` is `ffmpeg` or `ffprobe`. The command prints nothing to stderr but errors.
inline Command ffmpeg_command(const std::string& name) {
  return {bundled_program(name, "png_access_version_number"), "-loglevel", "error"};
}

/// Without the prefix, FFmpeg would take a name with a colon for an address.
inline std::string ffmpeg_path(const fs::path& file) { return "file:" + file.string(); }

}  // namespace brood::datasets
