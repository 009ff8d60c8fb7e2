#include "datasets/boxes/checked_boxes.hpp"

#include <algorithm>

namespace brood::datasets {
namespace {

/// Tools round, and some count pixels from 1.
constexpr double harmless_overhang = 1.5;

/// False for NaN too.
bool has_extent(const Area& area) { return area.width > 0 && area.height > 0; }

double overhang(const Area& area, double width, double height) {
  return std::max(
      {-area.left, -area.top, area.left + area.width - width, area.top + area.height - height});
}

Area clipped(const Area& area, const Image& image) {
  if (overhang(area, image.width, image.height) <= 0) return area;
  const double left = std::max(area.left, 0.0);
  const double top = std::max(area.top, 0.0);
  return {.left = left,
          .top = top,
          .width = std::min<double>(area.left + area.width, image.width) - left,
          .height = std::min<double>(area.top + area.height, image.height) - top};
}

void scale_boxes(AnnotatedImage& labels, double across, double down) {
  for (AnnotatedBox& box : labels.boxes) {
    box.area = {.left = box.area.left * across,
                .top = box.area.top * down,
                .width = box.area.width * across,
                .height = box.area.height * down};
  }
}

bool states_size_before_turn(const AnnotatedImage& labels, const ImageFile& file) {
  const Image& image = file.image;
  return file.orientation.transposes && image.width != image.height &&
         labels.width == image.height && labels.height == image.width;
}

/// For labels that state another size than the image has. False if they cannot be made to fit.
bool adapt_to_size(AnnotatedImage& labels, const ImageFile& file, Remarks& remarks) {
  const Image& image = file.image;
  if (labels.width != image.height || labels.height != image.width) {
    remarks.warnings.push_back(
        {labels.file, "its labels state another size than it has, so its boxes were scaled"});
    scale_boxes(labels, image.width / labels.width, image.height / labels.height);
    return true;
  }
  if (!file.orientation.transposes) {
    remarks.left_out.push_back(
        {labels.file, "its labels swap its width and height, so it was turned after labelling"});
    return false;
  }
  const bool drawn_as_stored = !labels.is_drawn_upright;
  remarks.warnings.push_back(
      {labels.file, fmt::format("its labels state its size before its EXIF turn; its boxes were {}",
                                drawn_as_stored ? "turned with it" : "taken as upright")});
  if (drawn_as_stored) {
    for (AnnotatedBox& box : labels.boxes)
      box.area = file.orientation.upright(box.area, image.height, image.width);
  }
  return true;
}

}  // namespace

void decide_how_turned_images_were_drawn(std::vector<AnnotatedImage>& images,
                                         const std::vector<ImageFile>& files) {
  std::map<std::string, int> images_in_file;
  for (const AnnotatedImage& image : images) ++images_in_file[image.labels_file];
  const auto export_of = [&](const AnnotatedImage& image) -> std::string {
    if (images_in_file[image.labels_file] > 1) return image.labels_file;
    return fs::path(image.labels_file).parent_path();
  };
  std::map<std::string, int> votes_for_upright;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const AnnotatedImage& image = images[i];
    if (!states_size_before_turn(image, files[i])) continue;
    for (const AnnotatedBox& box : image.boxes) {
      const bool fits_stored = overhang(box.area, image.width, image.height) <= harmless_overhang;
      const bool fits_upright = overhang(box.area, image.height, image.width) <= harmless_overhang;
      if (fits_stored != fits_upright) votes_for_upright[export_of(image)] += fits_upright ? 1 : -1;
    }
  }
  for (AnnotatedImage& image : images) {
    if (const int votes = votes_for_upright[export_of(image)]; votes != 0)
      image.is_drawn_upright = votes > 0;
  }
}

std::optional<std::vector<AnnotatedBox>> checked_boxes(AnnotatedImage labels, const ImageFile& file,
                                                       Remarks& remarks) {
  const Image& image = file.image;
  const bool states_other_size = labels.width > 0 && labels.height > 0 &&
                                 (labels.width != image.width || labels.height != image.height);
  if (labels.in_fractions) scale_boxes(labels, image.width, image.height);
  if (states_other_size && !adapt_to_size(labels, file, remarks)) return std::nullopt;

  std::vector<AnnotatedBox> boxes;
  std::set<std::tuple<std::string, double, double, double, double>> seen;
  for (AnnotatedBox& box : labels.boxes) {
    const Area given = std::exchange(box.area, clipped(box.area, image));
    if (!has_extent(given)) {
      remarks.left_out.push_back({box.place, "the box has no width or no height"});
    } else if (!has_extent(box.area)) {
      remarks.left_out.push_back({box.place, "the box lies outside its frame"});
    } else if (!seen.emplace(box.class_name, given.left, given.top, given.width, given.height)
                    .second) {
      remarks.left_out.push_back({box.place, "the box repeats an earlier one"});
    } else {
      if (overhang(given, image.width, image.height) > harmless_overhang)
        remarks.warnings.push_back({box.place, "the box reaches outside its frame, and was cut"});
      boxes.push_back(std::move(box));
    }
  }
  return boxes;
}

}  // namespace brood::datasets
