// One split of images at the size that training uses, with their labels as numbers.
#pragma once

#include <memory>
#include <span>

#include "common/json.hpp"
#include "common/shape.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

/// Files and summaries have a shape as [height, width, channels].
inline Shape shape_from(const Json& sizes) { return {sizes.at(0), sizes.at(1), sizes.at(2)}; }
inline Json sizes_of(Shape shape) { return {shape.height, shape.width, shape.channels}; }

struct Example {
  std::string name;  // Below the data's folder.
  /// What the model should find. Only its head knows the meaning.
  std::vector<float> target;
  std::span<const std::uint8_t> pixels = {};  // [y][x][channel]
  std::uint32_t digest = 0;                   // As in `ImageSource`.
  bool is_model_labelled = false;             // Its target is a teacher's, and no person's.
};

struct ImageSet {
  std::size_t size() const { return examples.size(); }
  const Example& operator[](std::size_t index) const { return examples[index]; }
  Image image(std::size_t index) const {
    const auto pixels = examples.at(index).pixels;
    return {.height = shape.height,
            .width = shape.width,
            .channels = shape.channels,
            .pixels = {pixels.begin(), pixels.end()},
            .source = {.digest = examples[index].digest}};
  }

  /// Keeps the image's pixels in memory.
  void add(std::string name, std::vector<float> target, Image image) {
    const auto kept = std::make_shared<Image>(std::move(image));
    examples.push_back({std::move(name), std::move(target), kept->pixels, kept->source.digest});
    storage.push_back(kept);
  }

  void append(const ImageSet& more) {
    examples.insert(examples.end(), more.examples.begin(), more.examples.end());
    storage.insert(storage.end(), more.storage.begin(), more.storage.end());
  }

  Shape shape = {};
  std::vector<std::string> classes = {};
  ValueRange range = {};  // In which 16-bit files were read.
  std::vector<Example> examples = {};
  /// What the examples' pixels lie in, mostly mapped files.
  std::vector<std::shared_ptr<const void>> storage = {};
};

}  // namespace brood::datasets
