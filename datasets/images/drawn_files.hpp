// The PNG files that brood draws for people to look at. They carry a mark, so that a later run may
// replace them, and no other picture.
#pragma once

#include "common/files.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

std::string encode_drawing(const Image& picture);

/// `file`, or if that is not brood's, the first such name with a number that is free or brood's.
fs::path free_name_like(const fs::path& file);

/// For a file in a folder that the user named. Both throw `Misuse` if the file is not brood's.
void require_may_draw_to(const fs::path& file);
void write_drawing(const fs::path& file, const Image& picture);

}  // namespace brood::datasets
