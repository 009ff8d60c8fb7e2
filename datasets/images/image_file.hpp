// What the readers of data sets want of an image file besides its pixels.
#pragma once

#include <optional>

#include "datasets/images/image.hpp"
#include "datasets/images/orientation.hpp"
#include "datasets/remarks.hpp"

namespace brood::datasets {

enum class Decoding { size_only, pixels };

struct ImageFile {
  Image image = {};  // Upright. Without pixels if only the size was asked for.
  Orientation orientation = {};
  std::string digest = {};  // Of the file, for a `Fingerprint`.
};

/// A file that could be read, but whose bytes give no whole picture.
class DamagedImage : public Error {
 public:
  DamagedImage(const fs::path& file, std::string_view cause)
      : Error("{} is no readable image: {}; replace or remove it", file.string(), cause),
        cause(cause) {}

  std::string cause;
};

/// Errors name the file.
ImageFile read_image_file(const fs::path& file, Decoding decoding,
                          std::optional<ValueRange> range = {});

/// Why a file that is not `is_image_file` cannot be used, if it holds a picture or film all the
/// same.
std::optional<std::string> why_unreadable(const std::string& name);

}  // namespace brood::datasets
