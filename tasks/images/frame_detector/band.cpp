#include "tasks/images/frame_detector/band.hpp"

#include <algorithm>

#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {
namespace {

/// Edges lie at multiples of one part of the frame's height.
constexpr int parts = 32;
/// In fewer frames with boxes, rows may be empty by chance.
constexpr int least_frames = 200;
/// A smaller saving of MACs gains less than the rare boxes outside the band are worth.
constexpr double least_saving = 0.2;
/// In a strip that is left out, every class is so many times rarer than if it were spread evenly.
constexpr double rarity = 8;
/// However wide the strip is, it hides no more of a class.
constexpr double most_hidden = 0.04;

/// A box's distance from the top or the bottom of its frame, and its height.
struct Extent {
  double start;
  double length;
};
using ExtentsByClass = std::vector<std::vector<Extent>>;

/// A box counts in full once the strip hides a third of it.
double share_hidden(const std::vector<Extent>& boxes, double strip) {
  double hidden = 0;
  for (const auto [start, length] : boxes)
    hidden += std::clamp(3 * (strip - start) / length, 0.0, 1.0);
  return hidden / std::max(1.0, static_cast<double>(boxes.size()));
}

/// The widest strip along the edge in which all classes are rare, less a margin of one part.
double empty_strip(const ExtentsByClass& classes) {
  for (int count = parts; count > 1; --count) {
    const double strip = 1.0 * count / parts;
    const auto is_rare = [&](const auto& boxes) {
      return share_hidden(boxes, strip) <= std::min(strip / rarity, most_hidden);
    };
    if (std::ranges::all_of(classes, is_rare)) return strip - 1.0 / parts;
  }
  return 0;
}

}  // namespace

images::FrameBand band_of_boxes(const datasets::ImageSet& train,
                                const datasets::ImageSet& validation) {
  ExtentsByClass from_top(train.classes.size());
  ExtentsByClass from_bottom(train.classes.size());
  int frames = 0;
  for (const datasets::ImageSet* split : {&train, &validation}) {
    for (const datasets::Example& frame : split->examples) {
      const std::vector<Box> boxes = FrameLabels::in(frame.target).boxes;
      frames += boxes.empty() || frame.is_model_labelled ? 0 : 1;
      for (const Box& box : boxes) {
        from_top.at(box.label).push_back({box.y - box.height / 2, box.height});
        from_bottom.at(box.label).push_back({1 - box.y - box.height / 2, box.height});
      }
    }
  }
  if (frames < least_frames) return {};
  const images::FrameBand band{.top = empty_strip(from_top),
                               .bottom = 1 - empty_strip(from_bottom)};
  return band.bottom - band.top <= 1 - least_saving ? band : images::FrameBand();
}

}  // namespace brood::frames
