#include "datasets/images/collecting.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "common/random.hpp"
#include "datasets/images/damaged.hpp"
#include "datasets/images/look.hpp"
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

std::vector<std::string> names_in(const LabelledImages& data) {
  std::vector<std::string> names;
  names.reserve(data.images.size());
  for (const LabelledImage& labelled : data.images) names.push_back(labelled.name);
  return names;
}

/// A class may vary little, as parts on a belt do, so a near copy must be far nearer than is usual
/// within its class.
void add_looks(LabelledImages& data, const std::vector<std::shared_ptr<Look>>& all) {
  constexpr double most_distance = 0.05;
  constexpr double share_of_usual_distance = 0.1;
  std::map<int, std::vector<std::shared_ptr<Look>>> by_class;
  for (std::size_t i = 0; LabelledImage& labelled : data.images)
    labelled.look = by_class[labelled.label].emplace_back(all[i++]);
  Random random(1);
  for (const auto& [label, looks] : by_class) {
    std::array<double, 101> distances{};
    for (std::size_t i = 0; i < distances.size(); ++i) {
      distances[i] = looks[i * looks.size() / distances.size()]->picture_distance(
          *looks[random.below(looks.size())]);
    }
    std::ranges::sort(distances);
    const double usual = distances[distances.size() / 2];
    for (const auto& look : looks)
      look->set_class(label, std::min(most_distance, share_of_usual_distance * usual));
  }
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

void measure_listed_images(const fs::path& folder, LabelledImages& data) {
  const auto measure = [&](std::size_t i) {
    data.images[i].image = read_image_file(folder / data.images[i].name, Decoding::size_only).image;
  };
  erase_damaged(data.images, read_all_but_damaged("measuring images", folder, names_in(data),
                                                  data.remarks, measure));
}

void read_listed_images(const fs::path& folder, LabelledImages& data,
                        std::optional<ValueRange> range,
                        const std::function<void(LabelledImage&)>& adapt) {
  std::vector<ImageFile> files(data.images.size());
  std::vector<std::shared_ptr<Look>> looks(files.size());
  const auto read = [&](std::size_t i) {
    files[i] = read_image_file(folder / data.images[i].name, Decoding::pixels, range);
    looks[i] =
        std::make_shared<Look>(files[i].image);  // Unscaled, so that any size gives one split.
    data.images[i].image = std::move(files[i].image);
    adapt(data.images[i]);
  };
  const std::vector<bool> is_damaged =
      read_all_but_damaged("reading images", folder, names_in(data), data.remarks, read);
  erase_damaged(data.images, is_damaged);
  erase_damaged(files, is_damaged);
  erase_damaged(looks, is_damaged);
  add_looks(data, looks);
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
                     .contents = compare_pixels ? pixels_of(labelled) : "",
                     .look = labelled.look.get()});
  }
  if (reading.complete_splits) complete_splits(items, data.remarks);
  for (std::size_t i = 0; i < items.size(); ++i) data.images[i].split = items[i].split;
  warn_of_copies_in_two_splits(items, data.remarks);
  if (!compare_pixels) return;
  warn_of_near_copies(items, "images", data.remarks);
  warn_of_copies_in_two_classes(data);
}

std::string describe(Shape shape) {
  return fmt::format("{}x{} {}", shape.width, shape.height,
                     shape.channels == 1 ? "gray" : "colour");
}

}  // namespace brood::datasets
