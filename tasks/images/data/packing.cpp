#include "tasks/images/data/packing.hpp"

#include "datasets/shards/shards.hpp"

namespace brood::images {

Data pack_shards(const std::function<UnpackedSplit(Split)>& split_of, const fs::path& shards) {
  datasets::ShardIndex training;
  datasets::ShardIndex test;
  for (const Split split : {Split::train, Split::validation, Split::test}) {
    const auto [set, image_of] = split_of(split);
    (split == Split::test ? test : training).add(split, set, image_of, shards);
  }
  return {.training = training.bytes(),
          .test = test.bytes(),
          .summary = Json::object(),
          .training_shards = training.shards(),
          .test_shards = test.shards()};
}

Data pack_images(datasets::LabelledImages data, const fs::path& shards, const TargetOf& target_of) {
  const auto split_of = [&](Split split) {
    datasets::ImageSet set{.shape = data.shape, .classes = data.classes, .range = data.range};
    std::vector<const Image*> pixels;
    for (const datasets::LabelledImage& image : data.images) {
      std::vector<float> target = target_of(image);
      if (image.split != split || target.empty()) continue;
      set.examples.push_back({.name = image.name, .target = std::move(target)});
      pixels.push_back(&image.image);
    }
    return UnpackedSplit{std::move(set), [pixels](std::size_t i) { return *pixels[i]; }};
  };
  Data packed = pack_shards(split_of, shards);
  packed.summary = {{"shape", datasets::sizes_of(data.shape)},
                    {"classes", data.classes},
                    {"notes", data.remarks.sentences()}};
  packed.fingerprint = std::move(data.fingerprint);
  return packed;
}

}  // namespace brood::images
