#include "tasks/images/data/training_record.hpp"

#include "tasks/contract/packing.hpp"

namespace brood::images {

TrainingRecord TrainingRecord::in(const Json& description) {
  TrainingRecord record;
  record.is_complete_ = false;
  if (!description.contains("trained_on")) return record;
  const Json& stored = description["trained_on"];
  record.digests_ = unpack_numbers<std::uint32_t>(stored.at("digests"));
  record.is_complete_ = stored.at("complete");
  return record;
}

void TrainingRecord::write_to(Json& description) const {
  description["trained_on"] = {{"digests", pack_numbers<std::uint32_t>(digests_)},
                               {"complete", is_complete_}};
}

void TrainingRecord::add(const datasets::ImageSet& images) {
  for (const datasets::Example& example : images.examples) {
    if (!example.is_model_labelled) digests_.push_back(example.digest);
  }
  if (std::erase(digests_, 0) > 0) is_complete_ = false;
  std::ranges::sort(digests_);
  digests_.erase(std::ranges::unique(digests_).begin(), digests_.end());
}

bool TrainingRecord::has(const datasets::Example& example) const {
  return std::ranges::binary_search(digests_, example.digest);
}

ValueRange range_in(const Json& description) {
  if (!description.contains("range")) return {};
  const ValueRange range{description["range"].at(0), description["range"].at(1)};
  if (range.low < 0 || range.low >= range.high || range.high > ValueRange().high)
    throw Error("the model's range of 16-bit values is damaged; export the model again");
  return range;
}

void record_training(Json& description, const datasets::ImageSet& images,
                     TrainingRecord ancestors) {
  if (!images.range.is_full()) description["range"] = {images.range.low, images.range.high};
  ancestors.add(images);
  ancestors.write_to(description);
}

}  // namespace brood::images
