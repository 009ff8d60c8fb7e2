// Unpacks a zip or tar file that anybody may have made.
#pragma once

#include "common/files.hpp"

namespace brood::producer {

struct UnpackingLimits {
  std::uint64_t megabytes = 16'384;
  std::uint64_t entries = 1'000'000;
};

/// Into an empty folder, which it never leaves. Throws `Misuse` for a link, a special file or a
/// damaged archive, and 413 beyond the limits.
void unpack(const fs::path& file, const fs::path& folder, const UnpackingLimits& limits);

}  // namespace brood::producer
