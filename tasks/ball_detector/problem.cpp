#include "tasks/ball_detector/problem.hpp"

#include "common/files.hpp"
#include "tasks/ball_detector/breeder.hpp"
#include "tasks/ball_detector/folder.hpp"
#include "tasks/ball_detector/names.hpp"
#include "tasks/ball_detector/review.hpp"
#include "tasks/ball_detector/scores.hpp"

namespace brood::ball {
namespace {

class BallDetector : public Problem {
 public:
  explicit BallDetector(Breeding breeding) : breeding_(breeding), breeder_(breeding) {}

  Genome random(Random& random) const override { return breeder_.random(random).to_json(); }
  Genome mutate(Genome genome, int mutations, Random& random) const override {
    return breeder_.mutate(Detector::from(genome), mutations, random).to_json();
  }
  Genome cross(const Genome& first, const Genome& second, Random& random) const override {
    return breeder_.cross(Detector::from(first), Detector::from(second), random).to_json();
  }
  Json layers(const Genome& genome) const override {
    return Detector::from(genome).layers(breeding_.input, breeding_.role);
  }
  Json axes() const override {
    return {{"quality", quality_name(breeding_.role)}, {"cost", "MACs"}};
  }
  std::unique_ptr<Reviewer> reviewer(const fs::path& data) const override {
    return make_reviewer(breeding_.role, std::move(unpack(read_file(data)).at(1)));
  }

 private:
  Breeding breeding_;
  Breeder breeder_;
};

std::unique_ptr<Problem> make_problem(const Json& settings, const Json& data_summary) {
  const Json& shape = data_summary.at("shape");
  return std::make_unique<BallDetector>(
      Breeding{.input = {.height = shape.at(0), .width = shape.at(1), .channels = shape.at(2)},
               .role = role_named(settings.at("role").get<std::string>()),
               .max_macs = settings.at("max_macs"),
               .as_ditef = settings.at("recipe") == "ditef"});
}

Data load_patches(const Json& settings, const fs::path& folder) {
  const Dataset data = read_folder(folder, role_named(settings.at("role").get<std::string>()));
  const nn::Shape shape = data.train.shape;
  return {
      .training = pack({&data.train, &data.validation}),
      .test = data.test.size() > 0 ? pack({&data.test}) : "",
      .summary = {{"shape", {shape.height, shape.width, shape.channels}}, {"notes", data.notes}}};
}

}  // namespace

ProblemKind problem_kind() {
  return {
      .name = "ball_detector",
      .help = "Finds a small network that detects or locates a ball in camera patches.",
      .settings =
          {Setting::choice(
               "role", {role_names.begin(), role_names.end()},
               "A classifier tells balls from the rest, a preclassifier rejects what it can while "
               "missing next to no ball, and a positioner gives a ball's circle."),
           Setting::integer("max_macs", 250'000, 1, 1e10,
                            "No network with more multiplications for one patch is trained."),
           Setting::real("cost_factor", 5e-9, 0, 1, "The fitness that each multiplication costs."),
           Setting::choice("recipe", {"robust", "ditef"},
                           "robust starts from deep, narrow networks and trains them with strong "
                           "augmentation. ditef uses DiTEF's ranges and training."),
           Setting::integer("batch_size", 32, 1, 1024, "Patches in one training step.")},
      .make = make_problem,
      .load_data = load_patches,
      .trains_networks = true};
}

}  // namespace brood::ball
