// Reads patches that are sorted into a folder for each class.
#include <fmt/ranges.h>

#include <map>

#include "datasets/images/collecting.hpp"
#include "datasets/patches/circles.hpp"
#include "datasets/patches/sources.hpp"
#include "datasets/patches/spelling.hpp"

namespace brood::datasets {
namespace {

using Names = std::vector<std::string>;

Names those(Names names, const auto& condition) {
  std::erase_if(names, std::not_fn(condition));
  return names;
}

Names ball_folders(const fs::path& folder, const PatchReading& reading) {
  return those(subfolders_of(folder),
               [&](const std::string& name) { return names_balls(name, reading); });
}

[[noreturn]] void refuse_without_balls(const fs::path& folder, const PatchReading& reading) {
  const Names found = subfolders_of(folder);
  throw Error(
      "{} is missing; {}",
      (folder / (reading.ball_classes.empty() ? "ball" : reading.ball_classes.front())).string(),
      found.empty() ? "brood reads patches in ball/ and no_ball/, frames with labelled boxes, "
                      "or TFRecord files"
                    : fmt::format("if one of {:.300} holds the balls, name it with --ball-class",
                                  fmt::to_string(fmt::join(found, ", "))));
}

/// `no_ball/` and its like, or else all that are not the balls'.
Names other_folders(const fs::path& folder, const PatchReading& reading,
                    std::set<std::string>& notes) {
  Names rest = those(subfolders_of(folder),
                     [&](const std::string& name) { return !names_balls(name, reading); });
  if (rest.empty() && !reading.images.complete_splits) return {};
  if (rest.empty())
    throw Error("{} is missing; a classifier needs patches that show no ball",
                (folder / "no_ball").string());
  if (Names named = those(rest, names_no_balls); !named.empty()) {
    if (named != rest) {
      notes.insert(fmt::format("Left out the folders {}.",
                               fmt::join(those(rest, std::not_fn(names_no_balls)), ", ")));
    }
    return named;
  }
  for (const std::string& name : rest) {
    if (reading.ball_classes.empty() && boost::icontains(name, "ball")) {
      throw Error("{} may hold balls or not; list all that do with --ball-class",
                  (folder / name).string());
    }
  }
  notes.insert(fmt::format("The folders {} count as no ball.", fmt::join(rest, ", ")));
  return rest;
}

void list_patches(const fs::path& folder, const PatchReading& reading, LabelledImages& data) {
  const std::map<Split, fs::path> parents = class_parents(folder, reading.images, data);
  if (parents.begin()->second != folder && !ball_folders(folder, reading).empty()) {
    throw Error("{} has both train/ and ball/; move the patches of ball/ into a split",
                folder.string());
  }
  std::set<std::string> notes;
  for (const auto& [split, parent] : parents) {
    Names classes = ball_folders(parent, reading);
    if (classes.empty()) refuse_without_balls(parent, reading);
    if (reading.needs_others)
      std::ranges::copy(other_folders(parent, reading, notes), std::back_inserter(classes));
    for (const std::string& name : classes) {
      const int label = names_balls(name, reading) ? ball_label : no_ball_label;
      if (!list_class_folder(folder, parent / name, label, split, data))
        throw Error("{} holds no image", (parent / name).string());
    }
  }
  std::ranges::copy(notes, std::back_inserter(data.remarks.notes));
}

void add_circles(const fs::path& folder, LabelledImages& data) {
  const Circles circles(folder);
  for (LabelledImage& patch : data.images) {
    if (patch.label != ball_label) continue;
    const Circle circle = circles.of(patch.name);
    patch.circle = circle;
    data.fingerprint.add("the circle of " + patch.name,
                         fmt::format("{} {} {}", circle.x, circle.y, circle.r));
  }
}

}  // namespace

bool has_class_folders(const fs::path& folder, const PatchReading& reading) {
  return !ball_folders(split_folders(folder).begin()->second, reading).empty();
}

void read_class_folders(const fs::path& folder, const PatchReading& reading, LabelledImages& data) {
  list_patches(folder, reading, data);
  if (reading.needs_circles) add_circles(folder, data);
  read_listed_images(folder, data, reading.images.range, [&](LabelledImage& patch) {
    conform_patch(patch, reading, folder / patch.name);
  });
}

}  // namespace brood::datasets
