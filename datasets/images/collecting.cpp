#include "datasets/images/collecting.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "datasets/images/image_file.hpp"
#include "datasets/parallel.hpp"
#include "datasets/splitter.hpp"

namespace brood::datasets {
namespace {

std::string_view pixels_of(const LabelledImage& labelled) {
  const std::vector<std::uint8_t>& pixels = labelled.image.pixels;
  return {reinterpret_cast<const char*>(pixels.data()), pixels.size()};
}

void warn_of_copies_in_two_classes(LabelledImages& data) {
  std::unordered_map<std::string_view, const LabelledImage*> originals;
  for (const LabelledImage& image : data.images) {
    const LabelledImage& original = *originals.emplace(pixels_of(image), &image).first->second;
    if (original.label == image.label) continue;
    data.remarks.warnings.push_back({fmt::format("{} (as {})", image.name, original.name),
                                     "the same picture is in two classes"});
  }
}

void remark_on_loose_images(const fs::path& folder, const fs::path& parent, Remarks& remarks) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    if (!entry.is_directory() && !is_hidden(entry) && is_image_file(entry.path()))
      names.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(names, comes_before);
  for (const std::string& name : names)
    remarks.left_out.push_back({name, "it is in no class's folder"});
}

}  // namespace

std::map<Split, fs::path> class_parents(const fs::path& folder, const ImageReading& reading,
                                        LabelledImages& data) {
  std::map<Split, fs::path> parents = split_folders(folder);
  if (reading.complete_splits && !parents.contains(Split::train))
    throw Error("{} is missing", (folder / "train").string());
  remark_on_loose_images(folder, folder, data.remarks);
  if (parents.begin()->second == folder) return parents;
  for (const auto& [split, parent] : parents) remark_on_loose_images(folder, parent, data.remarks);
  for (const std::string& name : subfolders_of(folder)) {
    if (!split_of_folder(name))
      data.remarks.left_out.push_back({name + '/', "the folder lies beside the splits"});
  }
  return parents;
}

bool list_class_folder(const fs::path& folder, const fs::path& class_folder, int label, Split split,
                       LabelledImages& data) {
  const std::string prefix = (class_folder / "").lexically_relative(folder);
  const std::size_t before = data.images.size();
  for (const std::string& file : find_files(class_folder)) {
    if (is_image_file(file)) {
      data.images.push_back(
          {.name = prefix + file, .origin = file, .label = label, .split = split});
    } else {
      data.remarks.left_out.push_back(
          {prefix + file, why_unreadable(file).value_or("it is not named as an image")});
    }
  }
  return data.images.size() > before;
}

void read_listed_images(const fs::path& folder, LabelledImages& data,
                        std::optional<ValueRange> range,
                        const std::function<void(LabelledImage&)>& adapt) {
  std::vector<ImageFile> files(data.images.size());
  for_each_in_parallel("reading images", files.size(), [&](std::size_t i) {
    files[i] = read_image_file(folder / data.images[i].name, Decoding::pixels, range);
    data.images[i].image = std::move(files[i].image);
    adapt(data.images[i]);
  });
  for (std::size_t i = 0; const ImageFile& file : files) {
    const std::string& name = data.images[i++].name;
    data.fingerprint.add_digest(name, file.digest);
  }
}

void conform(LabelledImage& labelled, const ImageReading& reading) {
  Image& image = labelled.image;
  if (image.source.digest == 0)
    image.source.digest = digest_of(std::as_bytes(std::span(image.pixels)));
  if (reading.channels == 1) image = with_channels(std::move(image), 1);
  if (reading.width == 0 || (image.width == reading.width && image.height == reading.height))
    return;
  const double across = static_cast<double>(reading.width) / image.width;
  const double down = static_cast<double>(reading.height) / image.height;
  image = scaled(image, whole(image), reading.width, reading.height);
  if (auto& circle = labelled.circle) {
    circle = {
        .x = circle->x * across, .y = circle->y * down, .r = circle->r * std::sqrt(across * down)};
  }
}

void finish(LabelledImages& data, const ImageReading& reading, bool compare_pixels) {
  int channels = std::max(1, reading.channels);
  for (const LabelledImage& labelled : data.images)
    channels = std::max(channels, labelled.image.channels);
  const Image& first = data.images.front().image;
  data.shape = {.height = first.height, .width = first.width, .channels = channels};

  std::vector<SplitItem> items;
  items.reserve(data.images.size());
  for (LabelledImage& labelled : data.images) {
    labelled.image = with_channels(std::move(labelled.image), channels);
    data.has_own_splits = data.has_own_splits || labelled.split != Split::train;
    items.push_back({.origin = labelled.origin,
                     .labels = {labelled.label},
                     .split = labelled.split,
                     .name = labelled.name,
                     .contents = compare_pixels ? pixels_of(labelled) : ""});
  }
  if (reading.complete_splits) complete_splits(items, data.remarks);
  for (std::size_t i = 0; i < items.size(); ++i) data.images[i].split = items[i].split;
  warn_of_copies_in_two_splits(items, data.remarks);
  if (compare_pixels) warn_of_copies_in_two_classes(data);
}

std::string describe(Shape shape) {
  return fmt::format("{}x{} {}", shape.width, shape.height,
                     shape.channels == 1 ? "gray" : "colour");
}

}  // namespace brood::datasets
