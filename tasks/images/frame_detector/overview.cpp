#include "tasks/images/frame_detector/overview.hpp"

#include <algorithm>

#include "common/log.hpp"

namespace brood::frames {
namespace {

/// Of the box of the median area.
std::string typical_size(std::vector<Box> boxes, Shape frame) {
  if (boxes.empty()) return "-";
  const auto middle = boxes.begin() + std::ssize(boxes) / 2;
  std::ranges::nth_element(boxes, middle, {},
                           [](const Box& box) { return box.width * box.height; });
  const Area area = middle->area_in(frame.width, frame.height);
  return fmt::format("{:.0f}x{:.0f}", area.width, area.height);
}

}  // namespace

std::string class_table(std::string_view split, const std::vector<ClassFigure>& classes,
                        const std::vector<JudgedFrame>& judged, Shape frame) {
  std::vector<std::map<Verdict, std::vector<Box>>> by_class(classes.size());
  for (const JudgedFrame& boxes : judged) {
    for (const JudgedBox& one : boxes) by_class.at(one.box.label)[one.verdict].push_back(one.box);
  }
  const auto row = [](const auto&... cells) {
    return fmt::format("  {:<20}{:>9}{:>7}{:>8}{:>7}{:>7}{:>14}{:>14}\n", cells...);
  };
  std::string text =
      fmt::format("On {} frames ({}), with sizes in pixels of a {}x{} frame:\n\n", judged.size(),
                  split == "all" ? "of any split" : fmt::format("the {} split", split), frame.width,
                  frame.height) +
      row("class", "labelled", "found", "missed", "false", "AP50", "typical find", "typical miss");
  for (std::size_t label = 0; const auto& [name, ap50] : classes) {
    auto& boxes = by_class[label++];
    const std::vector<Box>& found = boxes[Verdict::found];
    const std::vector<Box>& missed = boxes[Verdict::missed];
    text += row(log::one_line(name), found.size() + missed.size(), found.size(), missed.size(),
                boxes[Verdict::false_find].size(), ap50 ? fmt::format("{:.3f}", *ap50) : "-",
                typical_size(found, frame), typical_size(missed, frame));
  }
  return text + '\n';
}

std::string weakest_class(const std::vector<ClassFigure>& classes) {
  constexpr double good_enough = 0.9;
  const auto figure_of = [](const ClassFigure& one) { return one.ap50.value_or(1); };
  const auto weakest = std::ranges::min_element(classes, {}, figure_of);
  if (weakest == classes.end() || figure_of(*weakest) >= good_enough) return "";
  return fmt::format("{}, whose AP50 is {:.2f}", log::one_line(weakest->name), figure_of(*weakest));
}

std::map<std::string, images::Selection> recordings_of(const datasets::ImageSet& frames) {
  constexpr std::size_t least_mean_length = 3;
  std::map<std::string, images::Selection> by_folder;
  std::map<std::string, images::Selection> by_stem;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const fs::path name = frames[i].name;
    by_folder[name.has_parent_path() ? name.parent_path() : "."].push_back(i);
    const std::string stem = name.stem();
    const std::string start = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
    by_stem[start.substr(0, start.find_last_not_of("_- .") + 1)].push_back(i);
  }
  const bool names_tell = by_stem.size() > 1 && by_stem.size() * least_mean_length <= frames.size();
  return by_folder.size() == 1 && names_tell ? by_stem : by_folder;
}

}  // namespace brood::frames
