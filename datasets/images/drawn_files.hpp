// The PNG files that brood draws for people to look at. They carry a mark, so that a later run may
// replace them, and no other picture.
#pragma once

#include "common/files.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

std::string encode_drawing(const Image& picture);

bool may_draw_to(const fs::path& file);
/// For a file in a folder that the user named. Both throw `Misuse` unless `may_draw_to`.
void require_may_draw_to(const fs::path& file);
void write_drawing(const fs::path& file, const Image& picture);

}  // namespace brood::datasets
