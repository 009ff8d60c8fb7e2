// Turns a genome and images into what the ranks' trainer takes, and its result into a model.
#pragma once

#include "datasets/shards/image_set.hpp"
#include "nn/training/ranks/launch.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/digits/model.hpp"

namespace brood::digits {

inline nn::ranks::Examples examples_of(const datasets::ImageSet& images) {
  nn::ranks::Examples examples;
  examples.inputs.reserve(images.size() * images.shape.size());
  for (const datasets::Example& image : images.examples) {
    examples.inputs.insert(examples.inputs.end(), image.pixels.begin(), image.pixels.end());
    examples.labels.push_back(static_cast<std::uint8_t>(image.target[0]));
  }
  return examples;
}

inline nn::ranks::Job job_for(const Perceptron& network, const datasets::ImageSet& train,
                              std::uint64_t seed) {
  return {.widths = network.widths(train.shape, train.classes.size()),
          .learning_rate = network.learning_rate,
          .weight_decay = network.weight_decay,
          .batch_size = network.batch_size,
          .epochs = network.epochs,
          .seed = seed};
}

inline nn::Model trained_model(const Perceptron& network, const nn::ranks::Trained& trained,
                               const datasets::ImageSet& train) {
  nn::Model model = model_of(network, trained.weights, train.shape, train.classes);
  images::record_training(model.description, train);
  return model;
}

}  // namespace brood::digits
