#include "tasks/ball_detector/training.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "common/time.hpp"
#include "tasks/bundle.hpp"
#include "tasks/nn/onnx.hpp"

namespace brood::ball {
namespace {

constexpr BundleKind weights_kind{.name = "weights", .format = 1};
/// Validation is time taken from training, so a curve has only about this many points of it.
constexpr int validations = 6;

nn::Distortion draw_distortion(const std::optional<Recipe>& recipe, nn::Shape shape,
                               Random& random) {
  const auto uniform = [&](double low, double high) {
    return static_cast<float>(random.uniform(low, high));
  };
  if (!recipe) return {.brightness = uniform(-0.25, 0.25)};
  const double strength = recipe->augmentation;
  const auto shift = [&](int side) {
    const auto most = static_cast<int>(std::lround(strength * side * 3 / 32));
    return random.between(-most, most);
  };
  return {.flip_x = random.chance(0.5),
          .flip_y = random.chance(0.25 * strength),
          .shift_x = shift(shape.width),
          .shift_y = shift(shape.height),
          .blur = random.chance(0.5) ? uniform(0, 0.8 * strength) : 0,
          .tone = uniform(-0.7 * strength, 0.7 * strength),
          .gain = uniform(1 - 0.7 * strength, 1 + 0.35 * strength),
          .noise = uniform(0, 0.04 * strength)};
}

/// `epoch` counts from 0, and may be a fraction.
double rate_at(const Detector& detector, double epoch) {
  if (!detector.recipe)
    return detector.learning_rate * std::pow(detector.rate_factor, std::floor(epoch));
  return detector.learning_rate * (1 + std::cos(std::numbers::pi * epoch / detector.epochs)) / 2;
}

class Trainer {
 public:
  Trainer(const Detector& detector, const nn::Network& network, const Patches& patches,
          const Training& training)
      : detector_(detector),
        patches_(patches),
        batch_size_(training.batch_size),
        random_(training.seed),
        engine_(nn::make_engine(training.engine, network, network.initial_parameters(random_),
                                training.batch_size)),
        batch_(patches.shape, patches.outputs, training.batch_size),
        updates_(detector.optimizer, detector.recipe ? detector.recipe->weight_decay : 0),
        order_(patches.size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  /// Gives the mean loss.
  double run_epoch(int epoch) {
    random_.shuffle(order_);
    const auto count = static_cast<double>(order_.size());
    double total = 0;
    for (std::size_t first = 0; first < order_.size(); first += batch_size_) {
      gather(std::span(order_).subspan(first, std::min(batch_size_, order_.size() - first)));
      const float loss = engine_->learn(batch_, static_cast<std::uint32_t>(random_.next()));
      if (!std::isfinite(loss))
        throw Diverged("the training diverged in epoch {}: its loss is no longer finite",
                       epoch + 1);
      engine_->update(
          updates_.next(rate_at(detector_, epoch + static_cast<double>(first) / count)));
      total += double{loss} * batch_.size();
    }
    return total / count;
  }

  std::vector<float> predict(const Patches& patches) {
    std::vector<float> outputs;
    for (std::size_t first = 0; first < patches.size(); first += batch_size_) {
      batch_.clear();
      for (std::size_t i = first; i < std::min(first + batch_size_, patches.size()); ++i)
        batch_.add(patches.image(i), patches.target(i), {});
      batch_.finish(false, 0);
      std::ranges::copy(engine_->predict(batch_), std::back_inserter(outputs));
    }
    return outputs;
  }

  nn::Parameters parameters() const { return engine_->parameters(); }

 private:
  void gather(std::span<const std::size_t> indices) {
    batch_.clear();
    for (const std::size_t i : indices) {
      const nn::Distortion distortion = draw_distortion(detector_.recipe, patches_.shape, random_);
      if (patches_.outputs == 1) {
        batch_.add(patches_.image(i), patches_.target(i), distortion);
      } else {
        batch_.add(patches_.image(i), distorted(patches_.target(i), patches_.shape, distortion),
                   distortion);
      }
    }
    batch_.finish(detector_.recipe.has_value(), static_cast<std::uint32_t>(random_.next()));
  }

  const Detector& detector_;
  const Patches& patches_;
  std::size_t batch_size_;
  Random random_;
  std::unique_ptr<nn::Engine> engine_;
  nn::Batch batch_;
  nn::Updates updates_;
  std::vector<std::size_t> order_;
};

void require_finite(const std::vector<float>& numbers, std::string_view what) {
  if (!std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); })) {
    throw Diverged("the training diverged: its {} are no longer finite", what);
  }
}

}  // namespace

std::array<float, 3> distorted(std::span<const float> target, nn::Shape shape,
                               const nn::Distortion& distortion) {
  Circle circle = Circle::from_outputs(target, shape);
  circle.x = (distortion.flip_x ? shape.width - circle.x : circle.x) + distortion.shift_x;
  circle.y = (distortion.flip_y ? shape.height - circle.y : circle.y) + distortion.shift_y;
  return circle.to_outputs(shape);
}

Trained train(const Detector& detector, const Patches& train, const Patches& validation,
              const Training& training) {
  const Time start = Clock::now();
  Trained trained{.network = detector.network(train.shape, training.role)};
  Trainer trainer(detector, trained.network, train, training);
  trained.start_seconds = since(start).count();

  const int validation_period = (detector.epochs + validations - 1) / validations;
  Seconds in_loop{0};
  for (int epoch = 1; epoch <= detector.epochs; ++epoch) {
    const Time epoch_start = Clock::now();
    const double loss = trainer.run_epoch(epoch - 1);
    in_loop += since(epoch_start);
    trained.curves["loss"].push_back(loss);
    Json& quality = trained.curves["quality"].emplace_back();
    if ((detector.epochs - epoch) % validation_period == 0) {
      trained.outputs = trainer.predict(validation);
      require_finite(trained.outputs, "outputs");
      trained.scores = score(training.role, validation, trained.outputs);
      quality = trained.scores.quality;
    }
    if (training.on_epoch) training.on_epoch(epoch, loss);
  }
  trained.parameters = trainer.parameters();
  require_finite(trained.parameters.weights, "weights");
  require_finite(trained.parameters.statistics, "statistics");
  trained.samples_per_second =
      static_cast<double>(train.size()) * detector.epochs / in_loop.count();
  return trained;
}

std::string Trained::to_onnx() const {
  return nn::to_onnx(network, parameters,
                     network.loss() == nn::Loss::cross_entropy ? "score" : "circle");
}

std::string Trained::pack_weights() const {
  std::string bytes = weights_kind.start(
      {{"weights", parameters.weights.size()}, {"statistics", parameters.statistics.size()}});
  append_numbers(bytes, parameters.weights);
  append_numbers(bytes, parameters.statistics);
  return bytes;
}

}  // namespace brood::ball
