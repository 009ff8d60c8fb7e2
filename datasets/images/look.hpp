// What a picture shows, in a few hundred numbers, by which neighbouring frames are recognised
// whatever their names.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "datasets/images/image.hpp"

namespace brood::datasets {

class Look {
 public:
  struct Object {
    int label = 0;
    Area area = {};  // In fractions of the picture.
  };

  /// Brightness and contrast make no difference.
  explicit Look(const Image& image);

  /// For a frame.
  void set_objects(std::vector<Object> objects);
  /// For a small image of one class. Such images are alike by nature, so only one within `distance`
  /// counts as alike, and then as a near copy.
  void set_class(int label, double distance);
  bool has_objects() const { return !objects_.empty(); }

  /// 1 less the correlation of the two pictures, each shrunk to 16x16 gray pixels.
  double picture_distance(const Look& other) const;
  /// With a part for where the objects are: before a fixed camera, little else changes.
  double distance(const Look& other) const;
  /// As two frames of one scene are.
  bool is_like(const Look& other) const;
  /// The pictures are nearly the same, and so are the objects' classes and places.
  bool is_near_copy_of(const Look& other) const;

 private:
  static constexpr std::size_t picture_side = 16;
  static constexpr std::size_t layout_side = 8;

  // Both are scaled to one length, or are all 0.
  std::array<std::int16_t, picture_side * picture_side> picture_ = {};
  std::array<std::int16_t, layout_side * layout_side> layout_ = {};
  std::vector<Object> objects_;
  double alike_within_ = 0.2;
  double copy_within_ = 0.1;
};

}  // namespace brood::datasets
