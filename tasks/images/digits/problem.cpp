#include <fmt/ranges.h>

#include "common/files.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/images/digits/digits.hpp"
#include "tasks/images/digits/head.hpp"
#include "tasks/images/digits/loading.hpp"
#include "tasks/images/digits/perceptron.hpp"
#include "tasks/images/image_classifier/head.hpp"
#include "tasks/images/scoring/commands.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/scoring/reviewer.hpp"

namespace brood::digits {
namespace {

class Digits : public TrainedProblem {
 public:
  Digits(const Json& settings, const Json& summary)
      : shape_(datasets::shape_from(summary.at("shape"))),
        classes_(summary.at("classes").size()),
        max_macs_(settings.at("max_macs")),
        max_layers_(settings.at("max_layers")),
        epochs_(settings.at("epochs")),
        ranks_(settings.at("ranks")) {
    const std::int64_t least = macs({.hidden = std::vector(max_layers_, 1)});
    if (least > max_macs_)
      throw SettingError("max_macs", fmt::format("must be at least {} for these images", least));
  }

  Genome random(Random& random) const override {
    Perceptron drawn{.hidden = std::vector<int>(random.between(1, max_layers_)),
                     .learning_rate = random.log_uniform(3e-4, 1e-2),
                     .weight_decay = random.log_uniform(1e-3, 0.3),
                     .batch_size = 32 << random.between(0, 3),
                     .epochs = epochs_};
    for (int& width : drawn.hidden) width = static_cast<int>(random.log_uniform(32, 1024));
    return within_limit(drawn);
  }

  Genome mutate(Genome genome, int mutations, Random& random) const override {
    Perceptron child = Perceptron::from(genome);
    std::vector<int>& hidden = child.hidden;
    for (int i = 0; i < mutations; ++i) {
      const double factor = random.log_uniform(0.5, 2);
      const auto layer = hidden.begin() + random.between(0, static_cast<int>(hidden.size()) - 1);
      const int gene = random.between(0, 6);
      if (gene == 0) {
        child.learning_rate = std::clamp(child.learning_rate * factor, 1e-5, 0.1);
      } else if (gene == 1) {
        child.weight_decay = std::clamp(child.weight_decay * factor * factor, 1e-5, 1.0);
      } else if (gene == 2) {
        child.batch_size =
            std::clamp(factor < 1 ? child.batch_size / 2 : child.batch_size * 2, 16, 1024);
      } else if (gene == 3 && hidden.size() > 1) {
        hidden.erase(layer);
      } else if (gene == 4 && std::ssize(hidden) < max_layers_) {
        hidden.insert(layer, int{*layer});
      } else {
        *layer = std::clamp(static_cast<int>(std::lround(*layer * factor)), 1, max_width);
      }
    }
    return within_limit(child);
  }

  Genome cross(const Genome& first, const Genome& second, Random& random) const override {
    Genome child = first;
    for (const auto& [gene, value] : second.items()) {
      if (random.chance(0.5)) child[gene] = value;
    }
    return child;
  }

  std::optional<Genome> prolong(const Genome& genome, double factor) const override {
    Perceptron longer = Perceptron::from(genome);
    longer.epochs = static_cast<int>(longer.epochs * factor);
    return longer.epochs <= max_epochs ? std::make_optional(longer.to_json()) : std::nullopt;
  }

  int cores() const override { return ranks_; }
  Json layers(const Genome& genome) const override {
    return Perceptron::from(genome).layers(shape_, classes_);
  }
  TradeoffNames tradeoff_names() const override { return {"accuracy", "MACs"}; }
  std::unique_ptr<Reporter> reporter(const DataFiles& data) const override {
    return std::make_unique<images::ImageReporter>(image_kind(), data);
  }
  std::string legend(const nn::Model& model) const override {
    return images::legend_of(image_kind(), {}, model);
  }
  std::unique_ptr<Reviewer> reviewer(const DataFiles& data) const override {
    return images::make_reviewer(image_kind(), {}, data);
  }

 private:
  std::int64_t macs(const Perceptron& network) const {
    return macs_of(network.widths(shape_, classes_));
  }

  Genome within_limit(Perceptron network) const {
    while (macs(network) > max_macs_) {
      for (int& width : network.hidden) width = std::max(1, width * 19 / 20);
    }
    return network.to_json();
  }

  Shape shape_;
  std::size_t classes_;
  std::int64_t max_macs_;
  int max_layers_;
  int epochs_;
  int ranks_;
};

}  // namespace

ProblemKind problem_kind() {
  return {.name = "digits",
          .help = "Evolves a multilayer perceptron for MNIST's IDX files, or for class folders.",
          .settings = {Setting::integer("max_macs", 1'500'000, 1, max_weights,
                                        "The most multiplications for one image."),
                       Setting::integer("max_layers", 3, 1, max_hidden_layers,
                                        "The most hidden layers."),
                       Setting::integer("epochs", 1, 1, 100,
                                        "Of a first training. The best train for longer."),
                       Setting::integer("ranks", 1, 1, 256,
                                        "The processes over which a worker spreads one network."),
                       Setting::integer("grain", 0, 0, max_width,
                                        "Neurons in a group; 0 gives a rank one group a layer."),
                       Setting::integer("resize", 0, 0, 256,
                                        "Scale images to this many pixels a side; 0 chooses."),
                       Setting::choice("colour", {"auto", "gray"}, "gray turns colour into gray.")},
          .make = [](const Json& settings, const Json& summary) -> std::unique_ptr<Problem> {
            return std::make_unique<Digits>(settings, summary);
          },
          .load_data = load_pictures,
          .audit = audit_pictures,
          .algorithm_defaults = {{"min_members", 10}, {"max_members", 16}, {"max_mutations", 3}},
          .fitness_split = "validation",
          .export_file = "classifier.onnx",
          .predict = images::predict_with<classifier::make_head>,
          .evaluate = images::evaluate_with<classifier::make_head>,
          .compare = images::compare_with<classifier::make_head>};
}

}  // namespace brood::digits
