#include "datasets/images/labelled_images.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "datasets/images/collecting.hpp"
#include "datasets/images/idx.hpp"

namespace brood::datasets {
namespace {

constexpr int usual_scaled_side = 64;
constexpr std::size_t most_pixel_bytes = std::size_t{4} << 30;

/// Without pixels.
LabelledImages list_class_folders(const fs::path& folder, const ImageReading& reading) {
  LabelledImages data;
  const std::map<Split, fs::path> parents = class_parents(folder, reading, data);
  std::set<std::string, decltype(&comes_before)> names(comes_before);
  for (const auto& [split, parent] : parents) {
    for (const std::string& name : subfolders_of(parent)) names.insert(name);
  }
  for (const std::string& name : names) {
    const int label = static_cast<int>(data.classes.size());
    const std::size_t before = data.images.size();
    for (const auto& [split, parent] : parents) {
      const fs::path own = parent / name;
      if (fs::is_directory(own) && !list_class_folder(folder, own, label, split, data)) {
        data.remarks.left_out.push_back(
            {(own / "").lexically_relative(folder), "the folder holds no image"});
      }
    }
    if (data.images.size() > before) data.classes.push_back(name);
  }
  return data;
}

/// Needs only the images' sizes.
void choose_size(LabelledImages& data, int largest_side, ImageReading& reading) {
  std::vector<int> widths;
  std::vector<int> heights;
  for (const LabelledImage& labelled : data.images) {
    widths.push_back(labelled.image.width);
    heights.push_back(labelled.image.height);
  }
  std::ranges::sort(widths);
  std::ranges::sort(heights);
  reading.width = widths[widths.size() / 2];
  reading.height = heights[heights.size() / 2];
  const int side = std::max(reading.width, reading.height);
  const bool share_a_size = widths.front() == widths.back() && heights.front() == heights.back();
  if (share_a_size && side <= largest_side) return;
  const double factor =
      std::min({side, largest_side, usual_scaled_side}) / static_cast<double>(side);
  for (int* length : {&reading.width, &reading.height})
    *length = std::max(1, static_cast<int>(std::lround(*length * factor)));
  data.remarks.notes.push_back(fmt::format(
      "The images, of {} to {} pixels in width, are scaled to {}x{}; --resize gives another size.",
      widths.front(), widths.back(), reading.width, reading.height));
}

std::vector<std::string> classes_lacking_in(const LabelledImages& data, Split split) {
  std::vector<std::string> lacking = data.classes;
  for (const LabelledImage& image : data.images) {
    if (image.split == split) lacking[image.label].clear();
  }
  std::erase(lacking, "");
  return lacking;
}

void check_classes(LabelledImages& data, const fs::path& folder) {
  constexpr std::size_t classes_named = 10;
  if (const auto untrained = classes_lacking_in(data, Split::train); !untrained.empty()) {
    throw Error("{} has no training image of the class {}", folder.string(),
                first_few(untrained, classes_named));
  }
  const auto unvalidated = classes_lacking_in(data, Split::validation);
  if (unvalidated == data.classes)
    throw Error("{} needs at least two different images of a class", folder.string());
  if (!unvalidated.empty()) {
    data.remarks.notes.push_back(fmt::format("Validation has no image of the class {}.",
                                             first_few(unvalidated, classes_named)));
  }
}

void note_counts(LabelledImages& data) {
  const auto count = [&](Split split) {
    return std::ranges::count(data.images, split, &LabelledImage::split);
  };
  data.remarks.notes.push_back(fmt::format(
      "{} classes of {} images: {} for training, {} for validation and {} for the test.",
      data.classes.size(), describe(data.shape), count(Split::train), count(Split::validation),
      count(Split::test)));
}

}  // namespace

LabelledImages read_labelled_images(const fs::path& path, const ImageReading& reading,
                                    int largest_side) {
  if (!fs::exists(path)) throw Error("{} does not exist", path.string());
  if (!fs::is_directory(path)) {
    throw Error("{} is no folder; name the one with the IDX files or the class folders",
                path.string());
  }
  LabelledImages data = read_idx_folder(path);
  const bool is_listed_only = data.images.empty();
  if (is_listed_only) data = list_class_folders(path, reading);
  if (data.classes.size() < (reading.complete_splits ? 2 : 1)) {
    throw Error(
        "{} has {} classes; it needs IDX files as MNIST's, or a folder of images for each of at "
        "least 2 classes",
        path.string(), data.classes.size());
  }

  ImageReading sized = reading;
  if (sized.width == 0) {
    if (is_listed_only) measure_listed_images(path, data);
    choose_size(data, largest_side, sized);
  }
  const Shape largest{sized.height, sized.width, sized.channels == 1 ? 1 : 3};
  if (data.images.size() * largest.size() > most_pixel_bytes) {
    throw Error("the {} images of {} could take more than {} GiB at {}x{}; pass a smaller --resize",
                data.images.size(), path.string(), most_pixel_bytes >> 30, sized.width,
                sized.height);
  }
  const auto adapt = [&](LabelledImage& labelled) { conform(labelled, sized); };
  if (is_listed_only) {
    read_listed_images(path, data, reading.range, adapt);
  } else {
    std::ranges::for_each(data.images, adapt);
  }

  finish(data, sized);
  if (reading.complete_splits) {
    check_classes(data, path);
    note_counts(data);
  }
  return data;
}

}  // namespace brood::datasets
