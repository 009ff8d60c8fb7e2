// Convolutional networks that find a ball in a camera patch.
#include <algorithm>

#include "datasets/images/audit.hpp"
#include "tasks/images/ball_detector/cascade.hpp"
#include "tasks/images/ball_detector/ditef_genes.hpp"
#include "tasks/images/ball_detector/ditef_state.hpp"
#include "tasks/images/ball_detector/head.hpp"
#include "tasks/images/ball_detector/patches.hpp"
#include "tasks/images/ball_detector/render.hpp"
#include "tasks/images/image_problem.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::ball {
namespace {

using images::ImageGenome;

bool follows_ditef(const Json& settings) { return settings.at("recipe") == "ditef"; }

images::Breeding breeding_for(const Json& settings, const Json& data_summary) {
  const Shape shape = datasets::shape_from(data_summary.at("shape"));
  images::Breeding breeding{.image = shape,
                            .outputs = make_head(settings)->outputs(),
                            .max_macs = settings.at("max_macs")};
  if (follows_ditef(settings)) {
    breeding.draw = draw_as_ditef;
    breeding.mutate = mutate_as_ditef;
    breeding.allows = [](const ImageGenome& genome) { return !genome.denses.empty(); };
    breeding.scales_widths = false;
    return breeding;
  }
  const bool finds_circles = role_in(settings) == Role::positioner;
  const int epochs = images::first_epochs(data_summary.at(finds_circles ? "circles" : "patches"));
  breeding.draw = [=](Random& random) {
    ImageGenome genome = images::draw_stack(std::min(shape.height, shape.width), random);
    genome.epochs = epochs;
    if (genome.recipe && finds_circles) {
      // A circle that is hard to find is most often one that was badly drawn.
      genome.recipe->absolute_loss = true;
      genome.recipe->mining = 0;
      genome.learning_rate /= 2;
    }
    return genome;
  };
  return breeding;
}

std::string quality_name(const Json& settings) {
  if (role_in(settings) == Role::positioner) return "negated error in pixels";
  if (role_in(settings) == Role::preclassifier) return "rejection at 99.5% recall";
  return follows_ditef(settings) ? "average precision" : "average precision in varied light";
}

class BallDetector : public images::ImageProblem {
 public:
  BallDetector(const Json& settings, const Json& data_summary)
      : ImageProblem(image_kind(), settings, breeding_for(settings, data_summary),
                     quality_name(settings)) {}

  std::unique_ptr<Reporter> reporter(const DataFiles& data) const override {
    return make_reporter(data);
  }
};

std::unique_ptr<Problem> make_detector(const Json& settings, const Json& data_summary) try {
  return std::make_unique<BallDetector>(settings, data_summary);
} catch (const images::LimitTooLow& error) {
  if (role_in(settings) != Role::preclassifier) throw;
  throw Misuse("{}; a cascade also has max_preclassifier_macs", error.what());
}

RoleSettings cascade_roles(const Json& settings) {
  if (settings.at("role") != "cascade") return {{settings.at("role").get<std::string>(), settings}};
  RoleSettings roles;
  for (const char* role : {"classifier", "preclassifier", "positioner"})
    roles.emplace_back(role, settings).second["role"] = role;
  roles[1].second["max_macs"] =
      std::min(settings.at("max_macs"), settings.at("max_preclassifier_macs"));
  return roles;
}

datasets::Audit audit_patches(const Json& settings, const fs::path& path) {
  return datasets::audit_of(read_patches_in_one_range(path, reading_for(settings)));
}

void render_patches(const fs::path& folder, int count, std::uint64_t seed) {
  render_folder(folder, count > 0 ? count : 6000, seed);
}

Declaration declaration() {
  return {
      Setting::choice("role", {"classifier", "preclassifier", "positioner", "cascade"},
                      "A classifier tells balls from the rest, a preclassifier rejects what it can "
                      "while missing next to no ball, and a positioner gives a ball's circle. A "
                      "cascade is all three."),
      Setting::integer("max_preclassifier_macs", 10'000, 1, 1e10,
                       "What max_macs is for a cascade's preclassifier."),
      Setting::choice("recipe", {"robust", "ditef"},
                      "robust starts from deep, narrow networks, trains them with strong "
                      "augmentation, and the best for longer. ditef uses DiTEF's ranges and "
                      "training."),
      Setting::text("ball_class", "", 0, 1000,
                    "The folders or classes of the balls, with commas between them."),
      Setting::integer("resize", 0, 0, datasets::max_small_image_side,
                       "Patches are scaled to this many pixels a side. 0 keeps their size."),
      Setting::choice("colour", {"keep", "gray"}, "What becomes of patches in colour.")};
}

}  // namespace

ProblemKind problem_kind() {
  return images::completed(
      {.name = "ball_detector",
       .help = "Finds a small network that detects or locates a ball in camera patches.",
       .settings = declaration(),
       .make = make_detector,
       .load_data = load_patches,
       .mix_data = mix_patches,
       .audit = audit_patches,
       .recognises = datasets::holds_patches,
       .precedence = 3,
       .choosing_settings = {"role", "ball_class"},
       .read_ditef_state = read_ditef_state,
       .roles = cascade_roles,
       .export_file = "ball.onnx",
       .predict = images::predict_with<make_head>,
       .evaluate = images::evaluate_with<make_head>,
       .compare = images::compare_with<make_head>,
       .render = render_patches},
      {.input = "patch"});
}

}  // namespace brood::ball
