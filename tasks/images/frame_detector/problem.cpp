// Fully convolutional networks that find the boxes of any classes in whole camera frames.
#include "datasets/boxes/audit.hpp"
#include "datasets/images/one_range.hpp"
#include "datasets/video/frame_sample.hpp"
#include "tasks/images/frame_detector/genes.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/frame_detector/input_size.hpp"
#include "tasks/images/frame_detector/labelling.hpp"
#include "tasks/images/frame_detector/loading.hpp"
#include "tasks/images/frame_detector/other_detector.hpp"
#include "tasks/images/frame_detector/render.hpp"
#include "tasks/images/frame_detector/unlabelled.hpp"
#include "tasks/images/frame_detector/within_ram.hpp"
#include "tasks/images/image_problem.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::frames {
namespace {

Conditions conditions_of(const Json& settings, const Json& summary) {
  const Json& mirroring = settings.at("mirroring");
  Conditions conditions{
      .frame = datasets::shape_from(summary.at("shape")),
      .max_macs = settings.at("max_macs"),
      .traits = summary.value("traits", Traits()),
      .mirror = mirroring == "auto" ? std::nullopt : std::optional(mirroring == "always"),
      .input = fixed_input(settings)};
  if (settings.value("whole_frame", false)) conditions.traits.band = {};
  return within_ram(conditions, settings, summary);
}

class FrameDetector : public images::ImageProblem {
 public:
  FrameDetector(const Json& settings, const Json& summary)
      : ImageProblem(image_kind(), settings,
                     breeding_for(conditions_of(settings, summary), make_head(summary)->outputs()),
                     "weighted mean AP at overlaps of 0.3 to 0.7", summary),
        conditions_(conditions_of(settings, summary)) {}

  std::vector<Genome> first_genomes() const override {
    std::vector<Genome> genomes;
    for (const images::ImageGenome& genome : hand_made_genomes(conditions_)) {
      const auto sized = breeder().resized(genome, static_cast<double>(conditions_.max_macs));
      if (breeder().allows(sized)) genomes.push_back(sized.to_json());
    }
    return genomes;
  }

 private:
  Conditions conditions_;
};

std::unique_ptr<Problem> make_frame_detector(const Json& settings, const Json& summary) {
  image_kind().describe(settings, summary.at("classes"));  // Refuses a name that is no class.
  return std::make_unique<FrameDetector>(settings, summary);
}

datasets::Audit audit_frames(const Json& settings, const fs::path& path) {
  datasets::LabelledFrames frames =
      datasets::read_frames(path, {.classes = settings.at("classes")});
  datasets::choose_range(frames);
  remark_on_small_boxes(frames, settings);
  return datasets::audit_of(frames);
}

Findings evaluate_detector(const RunnableModel& model, const EvaluateRequest& request) {
  return images::evaluate_model(detector_on_data(model, request), request);
}

Findings compare_detectors(const RunnableModel& first, const RunnableModel& second,
                           const EvaluateRequest& request) {
  return images::compare_models(detector_on_data(first, request), detector_on_data(second, request),
                                request);
}

}  // namespace

ProblemKind problem_kind() {
  return images::completed(
      {.name = problem_name,
       .help = "Finds a small network that finds balls, robots or any other boxes in whole frames.",
       .settings =
           {Setting::names("classes", {}, 1000,
                           "The classes to find. With none, all that the data has."),
            Setting::object("class_weights",
                            "How much classes count in training and in the fitness, such "
                            "as {\"ball\": 3}. The others count once."),
            Setting::choice("mirroring", {"auto", "always", "never"},
                            "Whether training also sees frames mirrored. With auto, the "
                            "validation split decides."),
            Setting::text(
                "input", "", 0, 20,
                "The size of the model's input, such as 320x240. Without one, the search chooses."),
            Setting::flag("whole_frame", false,
                          "Whether the model also reads the rows in which the data has next to no "
                          "box, such as those of a ceiling."),
            Setting::choice("colour", {"keep", "gray"}, "With gray, the model takes gray frames.")},
       .make = make_frame_detector,
       .load_data = load_frames,
       .mix_data = mix_frames,
       .unlabelled = {.add = add_unlabelled_frames, .digest_of = datasets::FrameSample::digest_of},
       .audit = audit_frames,
       .recognises = datasets::holds_frames,
       .precedence = 4,
       // Ten minutes on two cores are some dozens of trainings.
       .algorithm_defaults = {{"min_members", 3}, {"max_members", 8}, {"random_weight", 0.05}},
       .export_file = "finder.onnx",
       .predict = images::predict_with<make_head>,
       .evaluate = evaluate_detector,
       .compare = compare_detectors,
       .label = propose_labels,
       .render = render_frames},
      {.input = "frame",
       .max_macs = 15'000'000,
       .cost_factor = 1e-10,
       .latency_factor = 1e-4,
       .max_widening = 8});
}

}  // namespace brood::frames
