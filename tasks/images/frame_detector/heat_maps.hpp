// The targets of a batch of crops, and their loss.
#pragma once

#include <vector>

#include "nn/training/planes.hpp"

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
  /// `side` counts a crop's cells. `weights` has one for each class.
  HeatMaps(int side, const std::vector<double>& weights);

  /// The boxes may reach beyond the crop. In the `unknown` ones, their class is not taught to be
  /// absent.
  void set(int lane, std::vector<CellBox> boxes, const std::vector<CellBox>& unknown = {});
  /// As `Objective` has it.
  float replace_with_gradient(const nn::Planes& outputs, int samples) const;

 private:
  /// A cell near a box's centre, which learns to give that box.
  struct BoxTarget {
    float weight = 0;
    CellBox box = {};
  };
  struct Crop {
    std::vector<float> heat;  // [class][cell]
    std::vector<BoxTarget> boxes;
    float box_count = 0;
  };

  void add_peak(Crop& crop, const CellBox& box) const;
  void ignore(Crop& crop, const CellBox& box) const;
  float box_loss(const Crop& crop, const nn::Planes& outputs, int lane, float share) const;
  float score_loss(const nn::Planes& outputs, int samples, float share) const;

  int side_;
  std::vector<float> weights_;
  std::vector<Crop> crops_;  // By lane.
};

}  // namespace brood::frames
