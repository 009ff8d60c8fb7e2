#include "datasets/patches/patches.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/boxes/frames.hpp"
#include "datasets/images/collecting.hpp"
#include "datasets/patches/sources.hpp"

namespace brood::datasets {
namespace {

enum class PatchSource { class_folders, frames, records };

std::vector<std::string> record_files_in(const fs::path& folder) {
  std::vector<std::string> files = find_files(folder);
  std::erase_if(files, std::not_fn(is_record_file));
  return files;
}

PatchSource source_of(const fs::path& path, const PatchReading& reading) {
  if (!fs::exists(path)) throw Error("{} does not exist", path.string());
  const bool is_folder = fs::is_directory(path);
  if (is_folder && has_class_folders(path, reading)) return PatchSource::class_folders;
  if (holds_frames(path)) return PatchSource::frames;
  if (!is_folder || !record_files_in(path).empty()) return PatchSource::records;
  return PatchSource::class_folders;  // Which says what is missing.
}

/// The size is the one that most patches have, so that the error names the odd one out.
void require_one_size(const LabelledImages& data, const fs::path& folder) {
  std::map<std::pair<int, int>, std::size_t> sizes;
  for (const LabelledImage& patch : data.images) ++sizes[{patch.image.height, patch.image.width}];
  const auto [height, width] =
      std::ranges::max_element(sizes, {}, [](const auto& size) { return size.second; })->first;
  for (const LabelledImage& patch : data.images) {
    const Image& image = patch.image;
    if (image.height == height && image.width == width) continue;
    throw Error("{} is {}x{}, but the other patches are {}x{}; pass --resize {} to scale them all",
                (folder / patch.name).string(), image.width, image.height, width, height, width);
  }
}

std::ptrdiff_t count_patches(const LabelledImages& data, Split split, int label) {
  return std::ranges::count_if(data.images, [&](const LabelledImage& patch) {
    return patch.split == split && patch.label == label;
  });
}

/// Leaves out a test split that lacks a class.
void check_patch_splits(LabelledImages& data, bool needs_others, const fs::path& path) {
  std::string line = describe(data.shape) + " patches";
  for (const Split split : all_splits) {
    const auto balls = count_patches(data, split, ball_label);
    const auto others = count_patches(data, split, no_ball_label);
    line +=
        fmt::format("{} {} {}", split == Split::train ? ':' : ',', others + balls, name_of(split));
    if (needs_others) line += fmt::format(" ({} balls)", balls);
    if (balls > 0 && (others > 0 || !needs_others)) continue;
    if (split != Split::test) {
      throw Error("{} has too few patches to split: its {} split would have {}", path.string(),
                  name_of(split), balls == 0 ? "no ball" : "nothing but balls");
    }
    std::erase_if(data.images,
                  [](const LabelledImage& patch) { return patch.split == Split::test; });
    data.remarks.notes.emplace_back(
        "There is no test split with every class, so there will be no test figures.");
  }
  data.remarks.notes.push_back(line + '.');
}

void check_patch_classes(const LabelledImages& data, const PatchReading& reading,
                         const fs::path& path) {
  const auto balls = std::ranges::count(data.images, ball_label, &LabelledImage::label);
  if (balls == 0) {
    throw Error("{} gives no patch of a ball. {}", path.string(),
                Remarks{.left_out = data.remarks.left_out}.as_paragraph());
  }
  if (reading.needs_others && reading.images.complete_splits && balls == std::ssize(data.images))
    throw Error("{} holds nothing but balls, which serves only --role positioner", path.string());
}

}  // namespace

void conform_patch(LabelledImage& patch, const PatchReading& reading, const std::string& place) {
  const Image& image = patch.image;
  const auto is_near = [&](const Circle& circle) {
    return std::abs(circle.x - image.width / 2.0) <= image.width &&
           std::abs(circle.y - image.height / 2.0) <= image.height && circle.r <= 2 * image.width;
  };
  if (patch.circle && !is_near(*patch.circle)) {
    throw Error(
        "the circle of {} lies far outside its {}x{} patch; x, y and r count in the patch's pixels",
        place, image.width, image.height);
  }
  conform(patch, reading.images);
  if (std::max(image.height, image.width) > max_small_image_side) {
    throw Error(
        "{0} is {1}x{2}, but a patch may be at most {3}x{3}; pass --resize 32 to scale it. Whole "
        "frames need labelled boxes",
        place, image.width, image.height, max_small_image_side);
  }
}

bool holds_patches(const fs::path& path) {
  if (!fs::is_directory(path)) return is_record_file(path.filename());
  return has_class_folders(path, {}) || !record_files_in(path).empty();
}

LabelledImages read_patches(const fs::path& path, const PatchReading& reading) {
  LabelledImages data{.classes = {"no_ball", "ball"}};
  const PatchSource source = source_of(path, reading);
  const bool is_folder = fs::is_directory(path);
  const fs::path folder = is_folder ? path : path.parent_path();
  if (source != PatchSource::frames) data.remarks.note_if_rendered(path, "patches");
  if (source == PatchSource::class_folders) {
    read_class_folders(path, reading, data);
  } else if (source == PatchSource::frames) {
    cut_from_frames(path, reading, data);
  } else {
    const auto files = is_folder ? record_files_in(path) : std::vector{path.filename().string()};
    read_records(folder, files, reading, data);
  }
  check_patch_classes(data, reading, path);
  require_one_size(data, folder);
  // Windows on a plain floor are alike by chance, and their frames have been compared.
  finish(data, reading.images, /*compare_pixels=*/source != PatchSource::frames);
  if (reading.images.complete_splits) check_patch_splits(data, reading.needs_others, path);
  return data;
}

}  // namespace brood::datasets
