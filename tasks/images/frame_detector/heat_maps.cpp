#include "tasks/images/frame_detector/heat_maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tasks/images/frame_detector/boxes.hpp"

namespace brood::frames {
namespace {

/// The heat of cells that count neither way.
constexpr float ignored = -1;
/// Below this logit a cell of the background has next to no gradient.
constexpr float surely_background = -5;

float width_of(const CellBox& box) { return box.right - box.left; }
float height_of(const CellBox& box) { return box.bottom - box.top; }
float area_of(const CellBox& box) { return width_of(box) * height_of(box); }

struct LossAndGradient {
  float loss;
  float gradient;
};

/// Cross-entropy, scaled down where the score is nearly right, so that the many easy cells of the
/// background do not drown the rest.
LossAndGradient focal_loss(float logit, float heat) {
  const float small = std::exp(-std::abs(logit));
  const float score = (logit < 0 ? small : 1) / (1 + small);
  const float softplus = std::max(logit, 0.0F) + std::log(1 + small);
  const float target = heat == 1 ? 1 : 0;
  const float cold = (1 - heat) * (1 - heat);
  const float weight = heat == 1 ? 1 : cold * cold;
  const float entropy = softplus - logit * target;
  const float error = score - target;
  return {.loss = weight * error * error * entropy,
          .gradient = weight * error * (error * error + 2 * score * (1 - score) * entropy)};
}

}  // namespace

HeatMaps::HeatMaps(int side, const std::vector<double>& weights) : side_(side) {
  const double mean =
      std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
  for (const double weight : weights) weights_.push_back(static_cast<float>(weight / mean));
}

void HeatMaps::set(int lane, std::vector<CellBox> boxes, const std::vector<CellBox>& unknown) {
  if (std::ssize(crops_) <= lane) crops_.resize(lane + 1);
  Crop& crop = crops_[lane];
  const auto cells = static_cast<std::size_t>(side_) * side_;
  crop.heat.assign(weights_.size() * cells, 0);
  crop.boxes.assign(cells, {});
  crop.box_count = 0;
  // A cell gives one box. The smaller comes last and wins, as the larger has other cells.
  std::ranges::stable_sort(boxes, std::greater(), area_of);
  const auto inside = [&](float edge) { return std::clamp(edge, 0.0F, static_cast<float>(side_)); };
  const auto within_crop = [&](const CellBox& box) {
    return CellBox{box.label, inside(box.left), inside(box.top), inside(box.right),
                   inside(box.bottom)};
  };
  for (const CellBox& box : boxes) {
    // As at a frame's edge, where a label covers what can be seen.
    const CellBox seen = within_crop(box);
    if (area_of(seen) <= 0) continue;
    area_of(seen) >= 0.4F * area_of(box) ? add_peak(crop, seen) : ignore(crop, seen);
  }
  for (const CellBox& box : unknown) ignore(crop, within_crop(box));
}

void HeatMaps::add_peak(Crop& crop, const CellBox& box) const {
  const float x = (box.left + box.right) / 2;
  const float y = (box.top + box.bottom) / 2;
  const float spread_x = std::max(0.4F, 0.13F * width_of(box));
  const float spread_y = std::max(0.4F, 0.13F * height_of(box));
  const auto distance = [&](int row, int column) {
    const float across = (static_cast<float>(column) + 0.5F - x) / spread_x;
    const float down = (static_cast<float>(row) + 0.5F - y) / spread_y;
    return across * across + down * down;
  };
  const auto cell_at = [&](float place) {
    return std::clamp(static_cast<int>(place), 0, side_ - 1);
  };
  const float nearest = distance(cell_at(y), cell_at(x));

  std::vector<std::pair<int, float>> near_cells;
  float total = 0;
  for (int row = cell_at(y - 3 * spread_y); row <= cell_at(y + 3 * spread_y); ++row) {
    for (int column = cell_at(x - 3 * spread_x); column <= cell_at(x + 3 * spread_x); ++column) {
      const int cell = row * side_ + column;
      const float heat = std::exp((nearest - distance(row, column)) / 2);
      float& known = crop.heat[box.label * side_ * side_ + cell];
      known = std::max(known, heat);
      if (heat < 0.2F) continue;
      near_cells.emplace_back(cell, heat);
      total += heat;
    }
  }
  for (const auto& [cell, heat] : near_cells)
    crop.boxes[cell] = {.weight = weights_[box.label] * heat / total, .box = box};
  ++crop.box_count;
}

void HeatMaps::ignore(Crop& crop, const CellBox& box) const {
  for (int row = static_cast<int>(box.top); static_cast<float>(row) < box.bottom; ++row) {
    for (int column = static_cast<int>(box.left); static_cast<float>(column) < box.right;
         ++column) {
      float& heat = crop.heat[(box.label * side_ + row) * side_ + column];
      if (heat == 0) heat = ignored;
    }
  }
}

float HeatMaps::replace_with_gradient(const nn::Planes& outputs, int samples) const {
  float boxes = 0;
  for (int lane = 0; lane < samples; ++lane) boxes += crops_[lane].box_count;
  const float share = 1 / std::max(boxes, 1.0F);
  float loss = score_loss(outputs, samples, share);
  for (int lane = 0; lane < samples; ++lane) loss += box_loss(crops_[lane], outputs, lane, share);
  return loss;
}

float HeatMaps::score_loss(const nn::Planes& outputs, int samples, float share) const {
  const int cells = side_ * side_;
  float total = 0;
  for (int label = 0; label < std::ssize(weights_); ++label) {
    const float weight = share * weights_[label];
    for (int cell = 0; cell < cells; ++cell) {
      float* const logits = outputs.plane(box_channels + label) + cell * outputs.lanes;
      for (int lane = 0; lane < samples; ++lane) {
        const float heat = crops_[lane].heat[label * cells + cell];
        const float logit = std::exchange(logits[lane], 0.0F);
        if (heat == ignored || (heat == 0 && logit < surely_background)) continue;
        const auto [loss, gradient] = focal_loss(logit, heat);
        total += weight * loss;
        logits[lane] = weight * gradient;
      }
    }
  }
  return total;
}

/// The absolute errors of the centre and of the size's logarithm. Both are relative to the size, as
/// the overlap of two boxes is.
float HeatMaps::box_loss(const Crop& crop, const nn::Planes& outputs, int lane, float share) const {
  float total = 0;
  for (int row = 0; row < side_; ++row) {
    for (int column = 0; column < side_; ++column) {
      const auto& [weight, box] = crop.boxes[row * side_ + column];
      const auto learn = [&](int channel, float target, float scale) {
        float& value = outputs.at(channel, row, column)[lane];
        const float slope = share * weight * scale;
        total += slope * std::abs(value - target);
        value = std::copysign(slope, value - target);
      };
      if (weight == 0) {
        for (int channel = 0; channel < box_channels; ++channel)
          outputs.at(channel, row, column)[lane] = 0;
        continue;
      }
      learn(0, (box.left + box.right - 1) / 2 - static_cast<float>(column),
            2 / std::max(width_of(box), 1.0F));
      learn(1, (box.top + box.bottom - 1) / 2 - static_cast<float>(row),
            2 / std::max(height_of(box), 1.0F));
      learn(2, std::log(width_of(box)), 1);
      learn(3, std::log(height_of(box)), 1);
    }
  }
  return total;
}

}  // namespace brood::frames
