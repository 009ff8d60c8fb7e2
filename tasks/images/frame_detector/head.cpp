#include "tasks/images/frame_detector/head.hpp"

#include "common/csv_output.hpp"
#include "datasets/images/drawing.hpp"
#include "datasets/images/one_range.hpp"
#include "nn/max_boxes.hpp"
#include "tasks/images/frame_detector/loading.hpp"
#include "tasks/images/frame_detector/objective.hpp"
#include "tasks/images/frame_detector/scores.hpp"
#include "tasks/images/frame_detector/unlabelled.hpp"
#include "tasks/images/running.hpp"

namespace brood::frames {
namespace {

using datasets::ImageSet;

class BoxHead : public images::Head {
 public:
  explicit BoxHead(const Json& description)
      : classes_(classes_in(description)), mirroring_(description.value("mirroring", "auto")) {}

  images::Outputs outputs() const override {
    return {box_channels + class_count(), images::Decoding::boxes, "boxes"};
  }

  std::unique_ptr<images::Objective> objective(const images::ImageGenome& genome,
                                               const ImageSet& train) const override {
    images::ImageGenome forced = genome;
    if (forced.frames && mirroring_ != "auto") forced.frames->mirror = mirroring_ == "always";
    return make_objective(*this, forced, train, classes_.weights);
  }

  std::vector<float> run(const RunnableModel& model, const ImageSet& frames) const override {
    std::vector<float> outputs;
    for (std::size_t i = 0; i < frames.size(); ++i)
      append_frame(outputs, find(model, frames.image(i)));
    return outputs;
  }

  std::unique_ptr<images::Scores> score(const ImageSet& frames,
                                        std::vector<float> outputs) const override {
    return frames::score(classes_, frames, outputs);
  }

  std::optional<std::vector<float>> relabelled(std::span<const float> outputs,
                                               const images::Labels& labels) const override {
    std::vector<float> own;
    while (!outputs.empty()) {
      std::vector<Box> found = take_frame(outputs);
      for (Box& box : found) box.label = labels.at(box.label).value_or(class_count());
      std::erase_if(found, [&](const Box& box) { return box.label == class_count(); });
      append_frame(own, found);
    }
    return own;
  }

  std::vector<float> taught_target(const RunnableModel& teacher,
                                   const Image& frame) const override {
    return taught_labels(find(teacher, frame), classes_.thresholds).as_target();
  }

  std::string describe_output(Shape /*input*/) const override {
    return fmt::format(
        "[batch, cells, {}], row by row: a box's centre and size as fractions of the frame,\n"
        "        and then the score of each class below",
        box_channels + class_count());
  }

  images::NamedSplit read(const EvaluateRequest& request, Shape input,
                          ValueRange range) const override {
    datasets::LabelledFrames all = read_for_scoring(request);
    datasets::choose_range(all, range);
    return packed_for_scoring(all, request, input, range, classes_.names);
  }

  std::string columns() const override { return "class,score,x,y,width,height"; }
  bool takes_any_size() const override { return true; }

  std::vector<std::string> predict(const RunnableModel& model, const Image& image,
                                   Image* picture) const override {
    if (classes_.thresholds.size() != classes_.names.size())
      throw Misuse("{} holds no thresholds; pass --threshold", model.name);
    const double width = image.width;
    const double height = image.height;
    std::vector<std::string> rows;
    std::vector<datasets::DrawnBox> drawn;
    for (const Box& box : find(model, image)) {
      if (box.score < classes_.thresholds[box.label]) continue;
      const std::string& name = classes_.names[box.label];
      rows.push_back(fmt::format("{},{},{:.3f},{:.3f},{:.3f},{:.3f}", csv_text(name), box.score,
                                 box.x * width, box.y * height, box.width * width,
                                 box.height * height));
      drawn.push_back({box.area_in(width, height), datasets::class_colour(box.label),
                       fmt::format("{} {:.2f}", name, box.score)});
    }
    if (picture != nullptr) datasets::draw_boxes(*picture = image, drawn);
    return rows;
  }

 private:
  int class_count() const { return static_cast<int>(classes_.names.size()); }

  std::vector<Box> find(const RunnableModel& model, Image frame) const {
    return find_in(std::move(frame), model, class_count());
  }

  Classes classes_;
  std::string mirroring_;
};

Json describe(const Json& settings, const std::vector<std::string>& classes) {
  require_classes(settings, classes);
  return {{"problem", problem_name},
          {"classes", classes},
          {"class_weights", weights_of(settings, classes)},
          {"mirroring", settings.at("mirroring")}};
}

}  // namespace

Classes classes_in(const Json& description) {
  Classes classes{.names = description.at("classes"),
                  .weights = description.value("class_weights", std::vector<double>()),
                  .thresholds = description.value("thresholds", std::vector<double>())};
  classes.weights.resize(classes.names.size(), 1);
  if (description.contains("threshold"))
    classes.thresholds.assign(classes.names.size(), description["threshold"].get<double>());
  return classes;
}

std::vector<Box> find_in(Image frame, const RunnableModel& model, int classes) {
  const std::vector<float> cells = images::run_on(model, std::move(frame));
  // Cells are square, and cover the input exactly.
  const Shape input = images::input_shape(model);
  const double count = static_cast<double>(cells.size()) / (box_channels + classes);
  const auto columns = std::lround(std::sqrt(count * input.width / input.height));
  return find_boxes(cells, std::max(1, static_cast<int>(columns)), classes,
                    nn::max_boxes_in(model.description));
}

std::unique_ptr<images::Head> make_head(const Json& description) {
  return std::make_unique<BoxHead>(description);
}

images::ImageKind image_kind() { return {.head = make_head, .describe = describe}; }

}  // namespace brood::frames
