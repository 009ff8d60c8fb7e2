#include "tasks/images/training/trainer.hpp"

#include <gmock/gmock.h>

#include "tasks/images/data/training_record.hpp"
#include "tasks/images/image_classifier/head.hpp"
#include "tasks/images/training/local_rounds.hpp"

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

ImageGenome small_genome() {
  ImageGenome genome;
  genome.convolutions = {{.filters = 4, .batch_norm = true}};
  genome.recipe = Recipe();
  genome.optimizer = nn::Optimizer::adam;
  genome.learning_rate = 0.02;
  genome.epochs = 6;
  return genome;
}

Trained trained_on(const ImageSet& images, std::optional<nn::Model> start = {}) {
  return train(small_genome(), images, halves(20, 99),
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

TEST(ImageTrainer, ReplicasLearnTogetherAndGoOnAfterAStop) {
  const TemporaryFolder folder;
  const ImageSet images = halves(64, 1);
  const LocalRounds rounds{.replicas = 3, .epochs = 24, .checkpoint = folder.path() / "checkpoint"};
  Training training{.head = classifier::make_head,
                    .description = {{"classes", images.classes}},
                    .batch_size = 16};
  const auto run = [&] {
    return train_in_rounds(small_genome(), images, halves(20, 99), training, rounds);
  };
  const Trained whole = run();
  EXPECT_EQ(whole.quality, 1);
  EXPECT_EQ(samples_of(whole.model), 24 * 64);
  EXPECT_EQ(run().model.parameters.weights, whole.model.parameters.weights);

  const std::stop_source stopped;
  stopped.request_stop();
  training.stop = stopped.get_token();
  const std::int64_t first_round = run().samples;
  EXPECT_EQ(run().samples, 2 * first_round);
  training.stop = {};
  EXPECT_EQ(run().samples, whole.samples);
  EXPECT_FALSE(fs::exists(rounds.checkpoint));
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
