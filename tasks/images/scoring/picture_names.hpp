// The files that commands draw into a user's folder.
#pragma once

#include <set>

#include "common/files.hpp"
#include "datasets/images/image.hpp"

namespace brood::images {

/// Names files after their images, and never two alike.
class PictureNames {
 public:
  explicit PictureNames(fs::path folder) : folder_(std::move(folder)) {}

  fs::path next(const std::string& subfolder, const fs::path& name,
                std::string_view extension = ".png");
  std::size_t count() const { return given_.size(); }

 private:
  fs::path folder_;
  std::set<fs::path> given_;
};

void write_picture(const fs::path& file, const Image& picture);

}  // namespace brood::images
