#include "tasks/images/digits/loading.hpp"

#include <algorithm>

#include "datasets/images/audit.hpp"
#include "datasets/images/one_range.hpp"
#include "tasks/images/data/packing.hpp"

namespace brood::digits {
namespace {

/// A label is one byte.
constexpr std::size_t max_classes = 256;
constexpr std::size_t max_pixel_bytes = std::size_t{1} << 30;

datasets::LabelledImages read_pictures(const Json& settings, const fs::path& folder,
                                       bool complete_splits = true) {
  const int side = settings.at("resize");
  datasets::LabelledImages data =
      datasets::read_in_one_range({.height = side,
                                   .width = side,
                                   .channels = settings.at("colour") == "gray" ? 1 : 0,
                                   .complete_splits = complete_splits},
                                  [&](const datasets::ImageReading& reading) {
                                    return datasets::read_labelled_images(folder, reading);
                                  });
  if (data.classes.size() > max_classes) {
    throw Error("{} has {} classes, and digits takes at most {}; image_classifier takes more",
                folder.string(), data.classes.size(), max_classes);
  }
  if (data.images.size() * data.shape.size() > max_pixel_bytes)
    throw Error("the images of {} have more than 1 GiB of pixels; pass --resize", folder.string());
  return data;
}

/// Of each class's training images, one in twelve goes to each split that the data lacks.
void hold_out_every_twelfth(datasets::LabelledImages& data) {
  const auto has = [&](Split split) {
    return std::ranges::count(data.images, split, &datasets::LabelledImage::split) > 0;
  };
  if (has(Split::validation)) return;
  const bool has_test = has(Split::test);
  std::vector<int> seen(data.classes.size());
  for (datasets::LabelledImage& image : data.images) {
    if (image.split != Split::train) continue;
    const int turn = seen[image.label]++ % 12;
    if (turn == 1) image.split = Split::validation;
    if (turn == 7 && !has_test) image.split = Split::test;
  }
}

}  // namespace

Data load_pictures(const Json& settings, const fs::path& folder, const fs::path& shards) {
  return images::pack_images(read_pictures(settings, folder), shards);
}

Data load_pictures_as_released(const Json& settings, const fs::path& folder,
                               const fs::path& shards) {
  datasets::LabelledImages data = read_pictures(settings, folder, false);
  hold_out_every_twelfth(data);
  return images::pack_images(std::move(data), shards);
}

datasets::Audit audit_pictures(const Json& settings, const fs::path& folder) {
  return audit_of(read_pictures(settings, folder));
}

}  // namespace brood::digits
