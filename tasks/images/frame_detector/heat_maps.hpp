// The targets of a batch of crops, and their loss.
#pragma once

#include <vector>

#include "nn/training/feature_maps.hpp"

namespace brood::frames {

/// In a crop's cells, from its top left corner.
struct CellBox {
  int label = 0;
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

class HeatMaps {
 public:
  /// `rows` and `columns` count a crop's cells. `weights` has one for each class.
  HeatMaps(int rows, int columns, const std::vector<double>& weights);

  /// The boxes may reach beyond the crop. In the `unknown` ones, their class is not taught to be
  /// absent.
  void set(int place, std::vector<CellBox> boxes, const std::vector<CellBox>& unknown = {});
  /// As `Objective` has it.
  float replace_with_gradient(nn::FeatureMaps outputs) const;

 private:
  /// A cell near a box's centre, which learns to give that box.
  struct BoxTarget {
    int cell;
    float weight;
    CellBox box;
  };
  struct Crop {
    std::vector<float> heat;       // [class][cell]
    std::vector<BoxTarget> boxes;  // Of several for one cell, the last counts.
    float box_count = 0;
  };

  void add_peak(Crop& crop, const CellBox& box, float y) const;
  void ignore(Crop& crop, const CellBox& box) const;
  float box_loss(const Crop& crop, std::span<float> outputs, float share) const;

  int rows_;
  int columns_;
  std::vector<float> weights_;
  std::vector<Crop> crops_;  // By place in the batch.
};

}  // namespace brood::frames
