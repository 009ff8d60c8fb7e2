#include "tasks/images/ball_detector/head.hpp"

#include "tasks/images/ball_detector/objective.hpp"
#include "tasks/images/ball_detector/scores.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::ball {
namespace {

using datasets::ImageSet;

class PatchHead : public images::Head {
 public:
  explicit PatchHead(const Json& description) : role_(role_in(description)) {
    if (description.contains("threshold")) threshold_ = description["threshold"].get<double>();
  }

  images::Outputs outputs() const override {
    if (finds_circles()) return {.count = 3, .name = "circle"};
    return {.count = 1, .decoding = images::Decoding::sigmoid, .name = "score"};
  }

  std::unique_ptr<images::Objective> objective(const images::ImageGenome& genome,
                                               const ImageSet& train) const override {
    return make_objective(role_, genome, train);
  }

  std::unique_ptr<images::Scores> score(const ImageSet& patches,
                                        std::vector<float> outputs) const override {
    return ball::score(role_, patches, std::move(outputs), threshold_);
  }

  std::string describe_output(Shape input) const override {
    if (!finds_circles()) return "[batch, 1], from 0 to 1; a ball's is at or above the threshold";
    return fmt::format("[batch, 3], the circle's x / {}, y / {} and r / {}", input.width,
                       input.height, input.width / 2.0);
  }

  images::NamedSplit read(const EvaluateRequest& request, Shape input,
                          ValueRange range) const override {
    Json settings = request.settings;
    settings["role"] = finds_circles() ? "positioner" : "classifier";
    datasets::PatchReading reading = reading_for(settings);
    reading.images = images::reading_for(request, input, range);
    images::NamedSplit split = images::chosen_images(
        read_patches_in_one_range(request.data, reading), request, packed_target);
    split.images = patches_for(settings, std::move(split.images));
    return split;
  }

  std::string columns() const override { return finds_circles() ? "x,y,r" : "score"; }

  std::vector<std::string> predict(const RunnableModel& model, const Image& image,
                                   Image* picture) const override {
    const std::vector<float> outputs = images::run_on(model, image);
    if (!finds_circles()) {
      if (picture != nullptr)
        *picture = images::captioned(image, fmt::format("{:.3f}", outputs[0]));
      return {fmt::to_string(outputs[0])};
    }
    const Circle circle = circle_from(outputs, {.height = image.height, .width = image.width});
    if (picture != nullptr) *picture = enlarged_with(image, {&circle, 1});
    return {fmt::format("{:.4f},{:.4f},{:.4f}", circle.x, circle.y, circle.r)};
  }

 private:
  bool finds_circles() const { return role_ == Role::positioner; }

  Role role_;
  std::optional<double> threshold_;
};

Json describe(const Json& settings, const std::vector<std::string>& /*classes*/) {
  return {{"problem", "ball_detector"}, {"role", settings.at("role")}};
}

}  // namespace

std::unique_ptr<images::Head> make_head(const Json& description) {
  return std::make_unique<PatchHead>(description);
}

images::ImageKind image_kind() {
  return {.head = make_head, .describe = describe, .select = patches_for};
}

}  // namespace brood::ball
