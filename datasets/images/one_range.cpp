#include "datasets/images/one_range.hpp"

namespace brood::datasets {
namespace {

ValueRange range_for(const auto& items, const auto& values_of, std::optional<ValueRange> given,
                     Remarks& remarks) {
  std::vector<ValueRange> training;
  for (const auto& item : items) {
    const std::optional<ValueRange> values = values_of(item);
    if (values && item.split == Split::train) training.push_back(*values);
  }
  const ValueRange range = given ? *given : range_covering(std::move(training));
  if (!range.is_full()) remarks.notes.push_back(describe(range));
  for (const auto& item : items) {
    const std::optional<ValueRange> values = values_of(item);
    if (const auto reason = values ? why_unsuited(*values, range) : std::nullopt)
      remarks.warnings.push_back({item.name, *reason});
  }
  return range;
}

}  // namespace

LabelledImages read_in_one_range(ImageReading reading,
                                 const std::function<LabelledImages(const ImageReading&)>& read) {
  LabelledImages data = read(reading);
  const auto values_of = [](const LabelledImage& one) { return one.image.source.values; };
  data.range = range_for(data.images, values_of, reading.range, data.remarks);
  const auto has_16_bits = [&](const LabelledImage& one) { return values_of(one).has_value(); };
  if (reading.range || std::ranges::none_of(data.images, has_16_bits)) return data;

  reading.range = data.range;
  reading.complete_splits = false;
  LabelledImages again = read(reading);
  // The order is the same, but splitting may have left some images out.
  auto next = again.images.begin();
  for (LabelledImage& labelled : data.images) {
    next = std::ranges::find(next, again.images.end(), labelled.name, &LabelledImage::name);
    if (next == again.images.end()) throw Error("{} changed while it was read", labelled.name);
    labelled.image = with_channels(std::move(next++->image), data.shape.channels);
  }
  return data;
}

ValueRange choose_range(LabelledFrames& data, std::optional<ValueRange> given) {
  return range_for(
      data.frames, [](const Frame& frame) { return frame.values; }, given, data.remarks);
}

}  // namespace brood::datasets
