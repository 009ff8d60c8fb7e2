// Finds the columns of a CSV file of boxes, under the names that tools and scripts give them.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace brood::datasets {

/// What a box's first two numbers are. The other two are its size, but for `two_corners`.
enum class BoxAnchor { two_corners, corner, centre, corner_or_centre };

/// Columns are positions among a row's fields.
struct BoxColumns {
  char separator = ',';
  std::size_t first_line = 1;  // Below the header, if there is one.
  std::size_t count = 0;
  std::size_t image = 0;
  std::array<std::size_t, 4> box = {};
  BoxAnchor anchor = BoxAnchor::two_corners;
  std::optional<std::string> first_box_name = {};  // As the header spells it.
  std::optional<std::size_t> label = {};
  std::optional<std::size_t> split = {};
  std::optional<std::size_t> image_width = {};
  std::optional<std::size_t> image_height = {};
  bool has_scores = false;
};

/// Nothing if the file that begins with `start` holds no boxes.
std::optional<BoxColumns> find_box_columns(std::string_view start);

}  // namespace brood::datasets
