#include "tasks/images/training/trainer.hpp"

#include <gmock/gmock.h>

#include "tasks/images/data/training_record.hpp"
#include "tasks/images/image_classifier/head.hpp"

namespace brood::images {
namespace {

/// Noisy images with a bright left or right half.
ImageSet halves(int count, std::uint64_t seed) {
  ImageSet set{.shape = {8, 8, 1}, .classes = {"left", "right"}};
  Random random(seed);
  for (int i = 0; i < count; ++i) {
    Image image{.height = 8, .width = 8};
    for (int pixel = 0; pixel < 64; ++pixel)
      image.pixels.push_back(random.below(100) + (pixel % 8 / 4 == i % 2 ? 120 : 0));
    image.source.digest = digest_of(std::as_bytes(std::span(image.pixels)));
    set.add(std::to_string(i), {static_cast<float>(i % 2)}, std::move(image));
  }
  return set;
}

Trained trained_on(const ImageSet& images, std::optional<nn::Model> start = {}) {
  ImageGenome genome;
  genome.convolutions = {{.filters = 4, .batch_norm = true}};
  genome.recipe = Recipe();
  genome.optimizer = nn::Optimizer::adam;
  genome.learning_rate = 0.02;
  genome.epochs = 6;
  return train(genome, images, halves(20, 99),
               {.head = classifier::make_head,
                .description = {{"classes", images.classes}},
                .batch_size = 16,
                .start = std::move(start)});
}

TEST(ImageTrainer, LearnsAndGivesTheSameWeightsAgain) {
  const Trained first = trained_on(halves(70, 1));
  EXPECT_EQ(first.quality, 1);
  EXPECT_LT(first.curves["loss"].back(), first.curves["loss"].front());
  EXPECT_EQ(first.model.parameters.weights, trained_on(halves(70, 1)).model.parameters.weights);
}

TEST(ImageTrainer, AModelKnowsItsOwnAndItsAncestorsImages) {
  nn::Model parent = trained_on(halves(16, 1)).model;
  const auto record = TrainingRecord::in(trained_on(halves(16, 2), parent).model.description);
  EXPECT_TRUE(record.is_complete());
  EXPECT_TRUE(record.has(halves(16, 1)[3]));
  EXPECT_TRUE(record.has(halves(16, 2)[3]));
  EXPECT_FALSE(record.has(halves(20, 99)[3]));

  parent.description.erase("trained_on");
  EXPECT_FALSE(
      TrainingRecord::in(trained_on(halves(16, 2), parent).model.description).is_complete());
}

}  // namespace
}  // namespace brood::images
