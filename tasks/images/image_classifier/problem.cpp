// Convolutional networks that sort small images into any number of classes.
#include "datasets/images/audit.hpp"
#include "datasets/images/one_range.hpp"
#include "tasks/images/data/mixing.hpp"
#include "tasks/images/image_classifier/head.hpp"
#include "tasks/images/image_problem.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::classifier {
namespace {

constexpr const char* problem_name = "image_classifier";
/// Larger images are scaled down unless `resize` asks for more.
constexpr int usual_largest_side = 64;

datasets::LabelledImages read_images(const Json& settings, const fs::path& path) {
  const int side = settings.at("resize");
  return datasets::read_in_one_range(
      {.height = side, .width = side, .channels = settings.at("colour") == "gray" ? 1 : 0},
      [&](const datasets::ImageReading& reading) {
        return datasets::read_labelled_images(path, reading, usual_largest_side);
      });
}

Data load_images(const Json& settings, const fs::path& path, const fs::path& shards) {
  datasets::LabelledImages all = read_images(settings, path);
  const auto count = std::ranges::count(all.images, Split::train, &datasets::LabelledImage::split);
  Data data = images::pack_images(std::move(all), shards);
  data.summary["images"] = count;
  return data;
}

void mix_images(const Json& /*settings*/, Data& data, const DataFiles& earlier,
                const fs::path& shards) {
  const auto relabel = [](std::vector<float>& target, const images::Labels& labels, int /*count*/) {
    target[0] = static_cast<float>(labels.at(static_cast<std::size_t>(target[0])).value_or(0));
  };
  data.summary["images"] = images::mix_shards(data, earlier, shards, relabel).size();
}

std::unique_ptr<Problem> make_classifier(const Json& settings, const Json& summary) {
  const Shape shape = datasets::shape_from(summary.at("shape"));
  const auto draw = [shape, epochs = images::first_epochs(summary.at("images"))](Random& random) {
    images::ImageGenome genome = images::draw_stack(std::min(shape.height, shape.width), random);
    genome.problem = problem_name;
    genome.epochs = epochs;
    return genome;
  };
  const images::Breeding breeding{.image = shape,
                                  .outputs = make_head(summary)->outputs(),
                                  .max_macs = settings.at("max_macs"),
                                  .draw = draw};
  return std::make_unique<images::ImageProblem>(image_kind(), settings, breeding,
                                                "balanced accuracy");
}

datasets::Audit audit_images(const Json& settings, const fs::path& path) {
  return datasets::audit_of(read_images(settings, path));
}

}  // namespace

ProblemKind problem_kind() {
  return images::completed(
      {.name = problem_name,
       .help = "Finds a small network that sorts images into classes, from folders or IDX files.",
       .settings = {Setting::integer("resize", 0, 0, datasets::max_small_image_side,
                                     "Images are scaled to this many pixels a side. 0 takes their "
                                     "usual size, up to 64."),
                    Setting::choice("colour", {"keep", "gray"},
                                    "What becomes of images in colour."),
                    Setting::flag("mirror", false,
                                  "Whether an image keeps its class when it is mirrored.")},
       .make = make_classifier,
       .load_data = load_images,
       .mix_data = mix_images,
       .audit = audit_images,
       .precedence = 2,
       .export_file = "classifier.onnx",
       .predict = images::predict_with<make_head>,
       .evaluate = images::evaluate_with<make_head>,
       .compare = images::compare_with<make_head>},
      {.input = "image", .cost_factor = 1e-9});
}

}  // namespace brood::classifier
