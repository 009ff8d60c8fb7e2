#include "datasets/boxes/audit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "datasets/images/drawing.hpp"
#include "datasets/images/labelled_images.hpp"

namespace brood::datasets {
namespace {

using FramesOfSplit = std::vector<const Frame*>;

constexpr int thumbnail_side = 320;
constexpr int thumbnails_per_row = 5;
constexpr int thumbnails_per_split = 10;
constexpr int sheet_gap = 4;

Image thumbnail_of(const Frame& frame, const std::vector<std::string>& classes) {
  const double factor = static_cast<double>(thumbnail_side) / std::max(frame.width, frame.height);
  const auto shrunk = [&](int length) {
    return std::max(1, static_cast<int>(std::lround(length * factor)));
  };
  const Image image = read_image(frame.file);
  Image thumbnail = scaled(image, whole(image), shrunk(frame.width), shrunk(frame.height));
  std::vector<DrawnBox> boxes;
  for (const Box& box : frame.boxes) {
    const auto [left, top, width, height] = box.area();
    boxes.push_back({{left * factor, top * factor, width * factor, height * factor},
                     class_colour(box.label),
                     fmt::format("{:.20}", classes[box.label])});
  }
  draw_boxes(thumbnail, boxes);
  return thumbnail;
}

/// A title, and below it frames from all over the split, each with the end of its name.
Image sheet_block_of(Split split, const FramesOfSplit& frames,
                     const std::vector<std::string>& classes) {
  const int shown = std::min(thumbnails_per_split, static_cast<int>(frames.size()));
  const auto frame_shown = [&](int i) -> const Frame& {
    return *frames[i * frames.size() / shown];
  };
  std::vector<Image> thumbnails;
  int tallest = 0;
  for (int i = 0; i < shown; ++i)
    tallest =
        std::max(tallest, thumbnails.emplace_back(thumbnail_of(frame_shown(i), classes)).height);
  const int title_height = 2 * text_height + 2 * sheet_gap;
  const int row_height = tallest + text_height + 2 * sheet_gap;
  const int rows = (shown + thumbnails_per_row - 1) / thumbnails_per_row;
  Image block = filled_image(thumbnails_per_row * (thumbnail_side + sheet_gap) + sheet_gap,
                             title_height + rows * row_height, sheet_background);
  draw_text(block, sheet_gap, sheet_gap, fmt::format("{} ({})", name_of(split), frames.size()),
            {240, 240, 240}, 2);
  for (int i = 0; i < shown; ++i) {
    const int left = sheet_gap + i % thumbnails_per_row * (thumbnail_side + sheet_gap);
    const int top = title_height + i / thumbnails_per_row * row_height;
    paste(block, thumbnails[i], left, top);
    draw_text(block, left, top + thumbnails[i].height + 1,
              end_that_fits(frame_shown(i).name, thumbnail_side), sheet_background);
  }
  return block;
}

void append_below(Image& sheet, const Image& block) {
  sheet.width = block.width;
  sheet.height += block.height;
  sheet.pixels.insert(sheet.pixels.end(), block.pixels.begin(), block.pixels.end());
}

Json frame_as_json(const Frame& frame, const std::vector<std::string>& classes) {
  Json boxes = Json::array();
  for (const Box& box : frame.boxes) {
    boxes.push_back({{"class", classes[box.label]},
                     {"x", box.x},
                     {"y", box.y},
                     {"width", box.width},
                     {"height", box.height}});
  }
  return {{"file", frame.name}, {"width", frame.width}, {"height", frame.height}, {"boxes", boxes}};
}

std::string summary_of(const FramesOfSplit& frames) {
  std::vector<std::string> sizes;
  std::size_t negatives = 0;
  for (const Frame* frame : frames) {
    sizes.push_back(fmt::format("{}x{}", frame->width, frame->height));
    negatives += frame->boxes.empty() ? 1 : 0;
  }
  std::ranges::sort(sizes, comes_before);
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return fmt::format("{} frames of {}; {} without a box", frames.size(), first_few(sizes, 3),
                     negatives);
}

SplitAudit audit_split(const FramesOfSplit& frames, const std::vector<std::string>& classes) {
  SplitAudit audit{.details = {{"frames", Json::array()}}, .summary = summary_of(frames)};
  std::vector<std::vector<double>> widths(classes.size());
  std::vector<std::vector<double>> heights(classes.size());
  for (const Frame* frame : frames) {
    audit.files.push_back(frame->name);
    audit.details["frames"].push_back(frame_as_json(*frame, classes));
    for (const Box& box : frame->boxes) {
      widths[box.label].push_back(box.width);
      heights[box.label].push_back(box.height);
    }
  }
  for (std::size_t label = 0; label < classes.size(); ++label) {
    ClassCount& count = audit.counts.emplace_back(classes[label], widths[label].size());
    if (count.count == 0) continue;
    count.sizes =
        fmt::format("{} pixels wide, {} high", range_of(widths[label]), range_of(heights[label]));
  }
  return audit;
}

}  // namespace

Audit audit_of(const LabelledFrames& data) {
  Audit audit{.remarks = data.remarks,
              .legend = "It shows frames from all over each split, with their boxes."};
  Image sheet{.channels = 3};
  for (const Split split : all_splits) {
    FramesOfSplit frames;
    for (const Frame& frame : data.frames) {
      if (frame.split == split) frames.push_back(&frame);
    }
    audit.of(split) = audit_split(frames, data.classes);
    if (!frames.empty()) append_below(sheet, sheet_block_of(split, frames, data.classes));
  }
  audit.contact_sheet = std::move(sheet);
  return audit;
}

bool looks_like_recordings(const fs::path& path) {
  constexpr std::size_t images_read = 24;
  if (!fs::is_directory(path)) return false;
  const std::vector<std::string> files = find_images(path);
  std::map<fs::path, std::pair<int, int>> sizes;  // By folder.
  for (std::size_t i = 0; i < files.size(); i += files.size() / images_read + 1) {
    try {
      const Image image = read_image(path / files[i]);
      const std::pair size(image.width, image.height);
      if (std::max(image.width, image.height) <= max_small_image_side ||
          sizes.try_emplace(fs::path(files[i]).parent_path(), size).first->second != size)
        return false;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an audit names the damaged files.
    }
  }
  // Photographs that were collected for classes come in many sizes, and a team has few cameras.
  std::set<std::pair<int, int>> cameras;
  for (const auto& [folder, size] : sizes) cameras.insert(size);
  return !cameras.empty() && cameras.size() <= 3;
}

}  // namespace brood::datasets
