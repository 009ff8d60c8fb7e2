#include "tasks/images/ball_detector/objective.hpp"

#include "tasks/images/augmentation.hpp"
#include "tasks/images/scoring/precision_recall.hpp"

namespace brood::ball {
namespace {

using datasets::ImageSet;
using images::Recipe;

constexpr int distorted_copies = 3;

nn::Distortion draw_distortion(const std::optional<Recipe>& recipe, Shape shape, Random& random) {
  if (!recipe) return {.brightness = images::either_way(0.25, random)};
  const double strength = recipe->augmentation;
  const auto shift = [&](int side) {
    const auto most = static_cast<int>(std::lround(strength * side * 3 / 32));
    return static_cast<float>(random.between(-most, most));
  };
  // Never upside down: light comes from above, and networks make use of that.
  nn::Distortion distortion{.flip_x = random.chance(0.5)};
  if (random.chance(0.5))
    distortion.zoom_x = distortion.zoom_y = 1 + images::either_way(0.2 * strength, random);
  distortion.shift_x = shift(shape.width);
  distortion.shift_y = shift(shape.height);
  images::distort_light(distortion, strength, random);
  return distortion;
}

float probability_of(float logit) { return 1 / (1 + std::exp(-logit)); }

class PatchObjective : public images::Objective {
 public:
  PatchObjective(Role role, const std::optional<Recipe>& recipe, const ImageSet& patches)
      : role_(role), recipe_(recipe), patches_(patches) {}

  Plan plan() const override {
    Plan plan{.sampling = {.image = patches_.shape,
                           .sample = patches_.shape,
                           .resampling = nn::Resampling::nearest,
                           .photometric = recipe_.has_value()},
              .classes = {},
              .epoch_size = patches_.size(),
              .validations = 3};
    for (const datasets::Example& patch : patches_.examples)
      plan.classes.push_back(role_ == Role::positioner ? 0 : static_cast<int>(patch.target[0]));
    return plan;
  }

  /// An even guess, or a circle in the patch's middle.
  void set_first_biases(std::span<float> biases) const override {
    std::ranges::fill(biases, role_ == Role::positioner ? 0.5F : 0.0F);
  }

  Sample draw(std::size_t example, int place, Random& random) override {
    const Shape shape = patches_.shape;
    const nn::Distortion distortion = draw_distortion(recipe_, shape, random);
    targets_.resize(place + 1);
    if (role_ == Role::positioner) {
      const Circle circle = circle_from(patches_[example].target, shape);
      const nn::Position centre = distortion.moved(
          {.x = static_cast<float>(circle.x), .y = static_cast<float>(circle.y)}, shape, shape);
      targets_[place] =
          outputs_for({.x = centre.x, .y = centre.y, .r = circle.r * distortion.zoom_x}, shape);
    } else {
      targets_[place][0] = patches_[example].target[0];
    }
    return {.image = example, .distortion = distortion};
  }

  float replace_with_gradient(nn::FeatureMaps outputs) override {
    const float share = 1.0F / static_cast<float>(outputs.all().size());
    float total = 0;
    for (int sample = 0; sample < outputs.samples; ++sample) {
      for (int output = 0; float& value : outputs.of(sample)) {
        const auto [loss, gradient] = loss_and_gradient(value, targets_[sample].at(output++));
        total += loss;
        value = share * gradient;
      }
    }
    return share * total;
  }

  images::Validation validate(images::Predictor& network, const ImageSet& patches) const override {
    images::Validation validation{.outputs = network.predict(patches)};
    if (role_ == Role::positioner) return validation;
    std::ranges::transform(validation.outputs, validation.outputs.begin(), probability_of);
    if (recipe_ && role_ == Role::classifier) {
      validation.quality = robust_precision(network, patches, validation.outputs);
      validation.metrics["robust_precision"] = *validation.quality;
    }
    return validation;
  }

 private:
  std::pair<float, float> loss_and_gradient(float value, float target) const {
    if (role_ != Role::positioner) {
      const float cross_entropy =
          std::max(value, 0.0F) - value * target + std::log1p(std::exp(-std::abs(value)));
      return {cross_entropy, probability_of(value) - target};
    }
    const float error = value - target;
    if (recipe_ && recipe_->absolute_loss)
      return {std::abs(error), error == 0 ? 0 : std::copysign(1.0F, error)};
    return {error * error, 2 * error};
  }

  /// Average precision nears 1 long before a classifier stops improving. Over distorted copies of
  /// the patches as well, the same for every classifier, it still ranks them.
  static double robust_precision(images::Predictor& network, const ImageSet& patches,
                                 std::vector<float> scores) {
    Random random(1);
    const auto distort = [&] { return draw_distortion(Recipe{}, patches.shape, random); };
    for (int copy = 0; copy < distorted_copies; ++copy) {
      std::ranges::transform(network.predict(patches, distort), std::back_inserter(scores),
                             probability_of);
    }
    std::vector<images::Call> calls;
    calls.reserve(scores.size());
    for (const float score : scores)
      calls.push_back({score, patches[calls.size() % patches.size()].target[0] > 0});
    const auto balls = std::ranges::count_if(calls, &images::Call::is_right);
    return images::PrecisionRecall(std::move(calls), balls).average_precision();
  }

  Role role_;
  std::optional<Recipe> recipe_;
  const ImageSet& patches_;
  std::vector<std::array<float, 3>> targets_;  // By place in the batch.
};

}  // namespace

std::unique_ptr<images::Objective> make_objective(Role role, const images::ImageGenome& genome,
                                                  const ImageSet& patches) {
  return std::make_unique<PatchObjective>(role, genome.recipe, patches);
}

}  // namespace brood::ball
