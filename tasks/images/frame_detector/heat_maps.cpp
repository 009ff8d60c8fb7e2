#include "tasks/images/frame_detector/heat_maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "nn/training/focal_loss.hpp"
#include "tasks/images/frame_detector/box_loss.hpp"
#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {
namespace {

float width_of(const CellBox& box) { return box.right - box.left; }
float height_of(const CellBox& box) { return box.bottom - box.top; }
float area_of(const CellBox& box) { return width_of(box) * height_of(box); }
float centre_x_of(const CellBox& box) { return (box.left + box.right) / 2; }
float centre_y_of(const CellBox& box) { return (box.top + box.bottom) / 2; }

/// Of a peak's heat along a side of its box, as a standard deviation.
float spread_along(float side) { return std::max(0.4F, 0.16F * side); }
/// Cells within so many spreads of a peak learn its box.
constexpr float box_reach = 2.4F;
/// Of the boxes' loss, against that of the scores.
constexpr float box_weight = 3.4F;

/// A cell gives one box. Where a much smaller box has the cells at this one's centre, this one's
/// peak moves up, to cells of its own.
float peak_y_of(const CellBox& box, std::span<const CellBox> others) {
  float y = centre_y_of(box);
  for (const CellBox& other : others) {
    const float across = box_reach * spread_along(width_of(other));
    const float down = box_reach * spread_along(height_of(other));
    const bool takes_centre = std::abs(centre_x_of(box) - centre_x_of(other)) < across &&
                              std::abs(centre_y_of(box) - centre_y_of(other)) < down;
    if (takes_centre && area_of(other) < 0.6F * area_of(box))
      y = std::min(y, centre_y_of(other) - down - 1);
  }
  return std::max(y, std::min(box.top + 0.5F, centre_y_of(box)));
}

}  // namespace

HeatMaps::HeatMaps(int rows, int columns, const std::vector<double>& weights)
    : rows_(rows), columns_(columns) {
  const double mean =
      std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
  for (const double weight : weights) weights_.push_back(static_cast<float>(weight / mean));
}

void HeatMaps::set(int place, std::vector<CellBox> boxes, const std::vector<CellBox>& unknown) {
  if (std::ssize(crops_) <= place) crops_.resize(place + 1);
  Crop& crop = crops_[place];
  crop.heat.assign(weights_.size() * rows_ * columns_, 0);
  crop.boxes.clear();
  crop.box_count = 0;
  // Of two boxes that want a cell, the smaller comes last and wins, as the larger has other cells.
  std::ranges::stable_sort(boxes, std::greater(), area_of);
  const auto inside = [](float edge, int side) {
    return std::clamp(edge, 0.0F, static_cast<float>(side));
  };
  const auto within_crop = [&](const CellBox& box) {
    return CellBox{box.label, inside(box.left, columns_), inside(box.top, rows_),
                   inside(box.right, columns_), inside(box.bottom, rows_)};
  };
  std::erase_if(boxes, [&](const CellBox& box) { return area_of(within_crop(box)) <= 0; });
  for (std::size_t smaller = 1; const CellBox& box : boxes) {
    // As at a frame's edge, where a label covers what can be seen.
    const CellBox seen = within_crop(box);
    const float y = peak_y_of(seen, std::span(boxes).subspan(smaller++));
    area_of(seen) >= 0.4F * area_of(box) ? add_peak(crop, seen, y) : ignore(crop, seen);
  }
  for (const CellBox& box : unknown) ignore(crop, within_crop(box));
}

void HeatMaps::add_peak(Crop& crop, const CellBox& box, float y) const {
  const float x = centre_x_of(box);
  const float spread_x = spread_along(width_of(box));
  const float spread_y = spread_along(height_of(box));
  const auto distance = [&](int row, int column) {
    const float across = (static_cast<float>(column) + 0.5F - x) / spread_x;
    const float down = (static_cast<float>(row) + 0.5F - y) / spread_y;
    return across * across + down * down;
  };
  const auto row_at = [&](float place) {
    return std::clamp(static_cast<int>(place), 0, rows_ - 1);
  };
  const auto column_at = [&](float place) {
    return std::clamp(static_cast<int>(place), 0, columns_ - 1);
  };
  const float nearest = distance(row_at(y), column_at(x));

  std::vector<std::pair<int, float>> near_cells;
  float total = 0;
  for (int row = row_at(y - 3 * spread_y); row <= row_at(y + 3 * spread_y); ++row) {
    for (int column = column_at(x - 3 * spread_x); column <= column_at(x + 3 * spread_x);
         ++column) {
      const int cell = row * columns_ + column;
      const float heat = std::exp((nearest - distance(row, column)) / 2);
      float& known = crop.heat[box.label * rows_ * columns_ + cell];
      known = std::max(known, heat);
      if (heat < std::exp(-box_reach * box_reach / 2)) continue;
      near_cells.emplace_back(cell, heat);
      total += heat;
    }
  }
  for (const auto& [cell, heat] : near_cells)
    crop.boxes.push_back({.cell = cell, .weight = weights_[box.label] * heat / total, .box = box});
  ++crop.box_count;
}

void HeatMaps::ignore(Crop& crop, const CellBox& box) const {
  for (int row = static_cast<int>(box.top); static_cast<float>(row) < box.bottom; ++row) {
    for (int column = static_cast<int>(box.left); static_cast<float>(column) < box.right;
         ++column) {
      float& heat = crop.heat[(box.label * rows_ + row) * columns_ + column];
      if (heat == 0) heat = nn::ignored_heat;
    }
  }
}

float HeatMaps::replace_with_gradient(nn::FeatureMaps outputs) const {
  float boxes = 0;
  for (int place = 0; place < outputs.samples; ++place) boxes += crops_[place].box_count;
  const float share = 1 / std::max(boxes, 1.0F);
  const std::size_t cells = outputs.shape.pixels();
  float loss = 0;
  for (int place = 0; place < outputs.samples; ++place) {
    const Crop& crop = crops_[place];
    loss += box_loss(crop, outputs.of(place).first(box_channels * cells), share);
    for (int label = 0; label < std::ssize(weights_); ++label) {
      loss += nn::focal_loss(std::span(crop.heat).subspan(label * cells, cells),
                             share * weights_[label], outputs.plane(place, box_channels + label));
    }
  }
  return loss;
}

float HeatMaps::box_loss(const Crop& crop, std::span<float> outputs, float share) const {
  const std::vector<float> values(outputs.begin(), outputs.end());
  std::ranges::fill(outputs, 0);
  float total = 0;
  const int cells = rows_ * columns_;
  std::vector<bool> is_taken(cells);
  for (const auto& [cell, weight, box] : std::views::reverse(crop.boxes)) {
    if (is_taken[cell]) continue;  // The cell learns another box.
    is_taken[cell] = true;
    const int row = cell / columns_;
    const auto [loss, gradient] = overlap_loss(
        {values[cell], values[cells + cell], values[2 * cells + cell], values[3 * cells + cell]},
        {.x = centre_x_of(box) - 0.5F - static_cast<float>(cell % columns_),
         .y = centre_y_of(box) - 0.5F - static_cast<float>(row),
         .width = width_of(box),
         .height = height_of(box)});
    const float factor = box_weight * share * weight;
    total += factor * loss;
    for (int channel = 0; channel < box_channels; ++channel)
      outputs[channel * cells + cell] = factor * gradient.at(channel);
  }
  return total;
}

}  // namespace brood::frames
