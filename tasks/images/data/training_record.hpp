// What a model's description keeps of its training data.
#pragma once

#include "datasets/shards/image_set.hpp"

namespace brood::images {

/// The images that a model and its ancestors were trained on, by their digests.
class TrainingRecord {
 public:
  TrainingRecord() = default;
  /// A description without a record gives one that is not complete.
  static TrainingRecord in(const Json& description);
  void write_to(Json& description) const;

  void add(const datasets::ImageSet& images);
  bool has(const datasets::Example& example) const;
  /// False if a version before 0.5 trained some of the weights, or packed some of the images.
  bool is_complete() const { return is_complete_; }

 private:
  std::vector<std::uint32_t> digests_;  // Sorted.
  bool is_complete_ = true;
};

/// The range in which a model takes 16-bit files.
ValueRange range_in(const Json& description);

/// Adds the range and the record to the description of a model that was trained on these images.
void record_training(Json& description, const datasets::ImageSet& images,
                     TrainingRecord ancestors = {});

}  // namespace brood::images
