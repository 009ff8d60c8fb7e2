#include "tasks/images/ball_detector/scores.hpp"

#include "datasets/images/drawing.hpp"
#include "tasks/images/scoring/precision_recall.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::ball {
namespace {

using datasets::ImageSet;
using images::first_by;
using images::OperatingPoint;
using images::PrecisionRecall;
using images::Selection;

constexpr double preclassifier_recall = 0.995;

class BallScores : public images::Scores {
 public:
  BallScores(Role role, const ImageSet& patches, std::vector<float> scores,
             std::optional<double> threshold)
      : role_(role),
        patches_(patches),
        scores_(std::move(scores)),
        curve_(curve_of(images::all_of(patches))),
        threshold_(threshold ? *threshold : suitable_threshold()) {}

  images::Headline headline() const override { return {"average_precision", "average precision"}; }

  Json metrics_of(const Selection& examples) const override {
    const PrecisionRecall curve = curve_of(examples);
    const OperatingPoint point = curve.at(threshold_);
    const auto others = std::ranges::count_if(examples, [&](auto i) { return !is_ball(i); });
    const auto with_balls = [&](double figure) {
      return curve.positives() > 0 ? Json(figure) : Json();
    };
    return {{"average_precision", with_balls(curve.average_precision())},
            {"threshold", threshold_},
            {"precision", with_balls(point.precision)},
            {"recall", with_balls(point.recall)},
            {"rejection", 1 - point.false_finds / std::max(1.0, static_cast<double>(others))}};
  }

  std::vector<Selection> strata() const override {
    std::vector<Selection> classes(2);
    for (std::size_t i = 0; i < patches_.size(); ++i) classes[is_ball(i) ? 1 : 0].push_back(i);
    return classes;
  }

  std::vector<images::ClassCount> counts() const override {
    const std::vector<Selection> classes = strata();
    return {{"patches without a ball", classes[0].size()}, {"balls", classes[1].size()}};
  }
  std::map<std::string, Selection> shares() const override {
    return {{"average_precision", {1}}, {"precision", {1}}, {"recall", {1}}, {"rejection", {0}}};
  }

  double quality() const override {
    return metrics().at(role_ == Role::preclassifier ? "rejection" : "average_precision");
  }
  Json thresholds() const override { return {{"threshold", threshold_}}; }

  Json review() const override {
    Json::array_t missed;
    Json::array_t false_finds;
    for (std::size_t i = 0; i < scores_.size(); ++i) {
      if (!is_wrong(i)) continue;
      (is_ball(i) ? missed : false_finds)
          .push_back({{"index", i}, {"file", patches_[i].name}, {"score", scores_[i]}});
    }
    Json curve = Json::array();
    double last_recall = 0;
    for (const OperatingPoint& point : curve_.points()) {
      if (point.recall < std::min(1.0, last_recall + 0.002) || last_recall == 1) continue;
      last_recall = point.recall;
      curve.push_back({{"recall", point.recall},
                       {"precision", point.precision},
                       {"threshold", point.threshold}});
    }
    return {{"kind", "classes"},
            {"threshold", threshold_},
            {"curve", curve},
            {"missed", first_by(missed, "score", false)},
            {"false_finds", first_by(false_finds, "score", true)}};
  }

  void draw_mistakes(const images::MistakeVisitor& visit) const override {
    for (std::size_t i = 0; i < scores_.size(); ++i) {
      if (is_wrong(i)) visit(is_ball(i) ? "missed" : "false", patches_[i].name, patches_.image(i));
    }
  }

  std::string details(const images::NamedScores& splits, const Aims& aims) const override {
    std::vector<PrecisionRecall> curves;
    for (const auto& [name, scores] : splits)
      curves.push_back(dynamic_cast<const BallScores&>(*scores).curve_);
    return '\n' + images::thresholds_table(curves, threshold_, aims);
  }

 private:
  bool is_ball(std::size_t index) const { return patches_[index].target[0] > 0; }
  bool is_wrong(std::size_t index) const {
    return is_ball(index) != (scores_[index] >= threshold_);
  }

  PrecisionRecall curve_of(const Selection& examples) const {
    std::vector<images::Call> calls;
    calls.reserve(examples.size());
    for (const std::size_t i : examples) calls.push_back({scores_[i], is_ball(i)});
    const auto balls = std::ranges::count_if(calls, &images::Call::is_right);
    return {std::move(calls), static_cast<std::size_t>(balls)};
  }

  double suitable_threshold() const {
    const auto point =
        role_ == Role::preclassifier ? curve_.for_recall(preclassifier_recall) : curve_.best();
    return point ? point->threshold : 0.5;
  }

  Role role_;
  const ImageSet& patches_;
  std::vector<float> scores_;
  PrecisionRecall curve_;
  double threshold_;
};

class CircleScores : public images::Scores {
 public:
  CircleScores(const ImageSet& patches, std::vector<float> outputs)
      : patches_(patches), outputs_(std::move(outputs)) {}

  images::Headline headline() const override { return {"centre_error", "centre error", false}; }

  Json metrics_of(const Selection& examples) const override {
    double centre = 0;
    double radius = 0;
    double error = 0;
    for (const std::size_t i : examples) {
      const auto [truth, guess] = circles(i);
      centre += std::hypot(guess.x - truth.x, guess.y - truth.y);
      radius += std::abs(guess.r - truth.r);
      error += error_of(i);
    }
    const auto count = static_cast<double>(examples.size());
    return {{"error", error / count},
            {"centre_error", centre / count},
            {"radius_error", radius / count}};
  }

  std::vector<Selection> strata() const override { return {images::all_of(patches_)}; }
  std::vector<images::ClassCount> counts() const override { return {{"balls", patches_.size()}}; }
  std::map<std::string, Selection> shares() const override { return {}; }
  double quality() const override { return -metrics().at("error").get<double>(); }

  Json review() const override {
    Json::array_t all;
    for (std::size_t i = 0; i < patches_.size(); ++i) {
      const auto [truth, guess] = circles(i);
      all.push_back({{"index", i},
                     {"file", patches_[i].name},
                     {"truth", {truth.x, truth.y, truth.r}},
                     {"guess", {guess.x, guess.y, guess.r}},
                     {"error", error_of(i)}});
    }
    return {{"kind", "circles"},
            {"width", patches_.shape.width},
            {"height", patches_.shape.height},
            {"worst", first_by(all, "error", true)},
            {"best", first_by(all, "error", false)}};
  }

  /// A circle counts as wrong if it is off by more than a quarter of the ball's radius.
  void draw_mistakes(const images::MistakeVisitor& visit) const override {
    for (std::size_t i = 0; i < patches_.size(); ++i) {
      if (error_of(i) > circles(i)[0].r / 4)
        visit("off", patches_[i].name, enlarged_with(patches_.image(i), circles(i)));
    }
  }

  std::string details(const images::NamedScores& /*splits*/, const Aims& /*aims*/) const override {
    return "Errors are in pixels.\n";
  }

 private:
  /// The truth and the guess.
  std::array<Circle, 2> circles(std::size_t index) const {
    return {circle_from(patches_[index].target, patches_.shape),
            circle_from(std::span(outputs_).subspan(3 * index), patches_.shape)};
  }
  double error_of(std::size_t index) const {
    const auto [truth, guess] = circles(index);
    return std::hypot(guess.x - truth.x, guess.y - truth.y, guess.r - truth.r);
  }

  const ImageSet& patches_;
  std::vector<float> outputs_;
};

}  // namespace

std::unique_ptr<images::Scores> score(Role role, const ImageSet& patches,
                                      std::vector<float> outputs, std::optional<double> threshold) {
  if (outputs.size() != patches.size() * outputs_of(role))
    throw Error("the model's outputs are for other patches than the study's");
  if (role == Role::positioner) return std::make_unique<CircleScores>(patches, std::move(outputs));
  return std::make_unique<BallScores>(role, patches, std::move(outputs), threshold);
}

Image enlarged_with(const Image& patch, std::span<const Circle> circles) {
  Image picture = images::enlarged(patch);
  const double zoom = static_cast<double>(picture.width) / patch.width;
  std::vector<datasets::DrawnBox> boxes;
  for (const Circle& circle : circles) {
    const bool is_guess = &circle == &circles.back();
    const Area around{.left = zoom * (circle.x - circle.r),
                      .top = zoom * (circle.y - circle.r),
                      .width = 2 * zoom * circle.r,
                      .height = 2 * zoom * circle.r};
    boxes.push_back(
        {around, datasets::class_colour(is_guess ? 0 : 1), is_guess ? "found" : "labelled"});
  }
  datasets::draw_boxes(picture, boxes);
  return picture;
}

}  // namespace brood::ball
