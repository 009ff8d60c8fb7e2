#include "tasks/images/image_classifier/head.hpp"

#include <fmt/ranges.h>

#include "common/csv_output.hpp"
#include "datasets/images/one_range.hpp"
#include "tasks/images/augmentation.hpp"
#include "tasks/images/data/class_names.hpp"
#include "tasks/images/image_classifier/scores.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::classifier {
namespace {

using datasets::ImageSet;
using images::either_way;

void apply_softmax(std::span<float> values) {
  const float highest = std::ranges::max(values);
  float sum = 0;
  for (float& value : values) {
    value = std::exp(value - highest);
    sum += value;
  }
  for (float& value : values) value /= sum;
}

/// Cross-entropy, on images that are turned, zoomed and moved a little.
class ClassObjective : public images::Objective {
 public:
  ClassObjective(const ImageSet& images, double strength, bool mirrors)
      : images_(images), strength_(strength), mirrors_(mirrors) {}

  Plan plan() const override {
    std::vector<int> classes;
    classes.reserve(images_.size());
    for (const auto& image : images_.examples) classes.push_back(static_cast<int>(image.target[0]));
    return {.sampling = {.image = images_.shape, .sample = images_.shape},
            .classes = std::move(classes),
            .epoch_size = images_.size(),
            .validations = 3};
  }

  Sample draw(std::size_t example, int place, Random& random) override {
    labels_.resize(place + 1);
    labels_[place] = static_cast<int>(images_[example].target[0]);
    const float zoom = 1 + either_way(0.1 * strength_, random);
    nn::Distortion distortion{
        .rotation = either_way(0.17 * strength_, random),
        .flip_x = mirrors_ && random.chance(0.5),
        .zoom_x = zoom + either_way(0.05 * strength_, random),
        .zoom_y = zoom,
        .shift_x = either_way(0.07 * strength_ * images_.shape.width, random),
        .shift_y = either_way(0.07 * strength_ * images_.shape.height, random)};
    // Gently, as a colour or a brightness may be what tells two classes apart.
    images::distort_light(distortion, 0.4 * strength_, random);
    images::distort_colour(distortion, 0.2 * strength_, random);
    return {.image = example, .distortion = distortion};
  }

  float replace_with_gradient(nn::FeatureMaps outputs) override {
    const float share = 1 / static_cast<float>(outputs.samples);
    float loss = 0;
    for (int sample = 0; sample < outputs.samples; ++sample) {
      const std::span<float> values = outputs.of(sample);
      apply_softmax(values);
      loss -= std::log(values[labels_[sample]] + 1e-30F);
      values[labels_[sample]] -= 1;
      for (float& value : values) value *= share;
    }
    return share * loss;
  }

  images::Validation validate(images::Predictor& network, const ImageSet& images) const override {
    std::vector<float> outputs = network.predict(images);
    const std::size_t classes = outputs.size() / images.size();
    for (std::size_t first = 0; first < outputs.size(); first += classes)
      apply_softmax(std::span(outputs).subspan(first, classes));
    return {.outputs = std::move(outputs)};
  }

 private:
  const ImageSet& images_;
  double strength_;
  bool mirrors_;
  std::vector<int> labels_;  // By place in the batch.
};

class ClassHead : public images::Head {
 public:
  explicit ClassHead(const Json& description)
      : classes_(description.at("classes")), mirrors_(description.value("mirror", false)) {}

  images::Outputs outputs() const override {
    return {static_cast<int>(classes_.size()), images::Decoding::softmax, "probabilities"};
  }

  std::unique_ptr<images::Objective> objective(const images::ImageGenome& genome,
                                               const ImageSet& train) const override {
    const double strength = genome.recipe ? genome.recipe->augmentation : 0;
    return std::make_unique<ClassObjective>(train, strength, mirrors_);
  }

  std::unique_ptr<images::Scores> score(const ImageSet& images,
                                        std::vector<float> outputs) const override {
    return classifier::score(classes_, images, outputs);
  }

  std::string describe_output(Shape /*input*/) const override {
    return fmt::format("[batch, {}], each class's probability", classes_.size());
  }

  images::NamedSplit read(const EvaluateRequest& request, Shape input,
                          ValueRange range) const override {
    datasets::LabelledImages data = datasets::read_in_one_range(
        images::reading_for(request, input, range),
        [&](const auto& reading) { return datasets::read_labelled_images(request.data, reading); });
    const std::vector<std::string> names = data.classes;
    return images::chosen_images(std::move(data), request, [&](const auto& image) {
      const auto label = images::class_named(classes_, names[image.label]);
      if (!label) {
        throw Error("{} has the class {}, which the model does not know; it has {}",
                    request.data.string(), names[image.label], fmt::join(classes_, ", "));
      }
      return std::vector{static_cast<float>(*label)};
    });
  }

  std::string columns() const override { return "class,probability"; }

  std::vector<std::string> predict(const RunnableModel& model, const Image& image,
                                   Image* picture) const override {
    const std::vector<float> probabilities = images::run_on(model, image);
    const auto best = std::ranges::max_element(probabilities);
    const std::string& name = classes_.at(best - probabilities.begin());
    if (picture != nullptr)
      *picture = images::captioned(image, fmt::format("{} {:.2f}", name, *best));
    return {fmt::format("{},{}", csv_text(name), *best)};
  }

 private:
  std::vector<std::string> classes_;
  bool mirrors_;
};

Json describe(const Json& settings, const std::vector<std::string>& classes) {
  return {{"problem", "image_classifier"}, {"classes", classes}, {"mirror", settings.at("mirror")}};
}

}  // namespace

std::unique_ptr<images::Head> make_head(const Json& description) {
  return std::make_unique<ClassHead>(description);
}

images::ImageKind image_kind() { return {.head = make_head, .describe = describe}; }

}  // namespace brood::classifier
