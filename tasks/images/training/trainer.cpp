#include "tasks/images/training/trainer.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include "common/time.hpp"
#include "nn/inheritance.hpp"
#include "nn/training/batch.hpp"
#include "nn/training/muon.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/training/sampler.hpp"

namespace brood::images {
namespace {

/// `epoch` counts from 0, and may be a fraction.
double rate_at(const ImageGenome& genome, double epoch) {
  if (!genome.recipe) return genome.learning_rate * std::pow(genome.rate_factor, std::floor(epoch));
  const double done = epoch / genome.epochs;
  const double warmth = done < genome.recipe->warmup ? done / genome.recipe->warmup : 1;
  return genome.learning_rate * warmth * (1 + std::cos(std::numbers::pi * done)) / 2;
}

void require_finite(const std::vector<float>& numbers, std::string_view what) {
  if (!std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); }))
    throw Diverged("the training diverged: its {} are no longer finite", what);
}

class Trainer : public Predictor {
 public:
  Trainer(const ImageGenome& genome, const Head& head, const ImageSet& images,
          const Training& training)
      : genome_(genome),
        recipe_(genome.recipe.value_or(Recipe())),
        images_(images),
        batch_size_(training.batch_size),
        random_(training.seed),
        objective_(head.objective(genome, images)),
        plan_(objective_->plan()),
        model_{.network = genome.decoding_network(images.shape, head.outputs()),
               .description = training.description},
        batch_(plan_.sampling, training.batch_size),
        sampler_(plan_.classes, plan_.epoch_size, recipe_.balance, recipe_.mining),
        gradients_(model_.network.weight_count()),
        summed_gradients_(gradients_.size()),
        optimizer_(genome.optimizer, recipe_.weight_decay, gradients_.size()) {
    const nn::Network trained = genome.network(plan_.sampling.sample, head.outputs());
    if (recipe_.muon) muon_.emplace(trained);
    engine_ = training.engine(trained, training.batch_size);
    model_.parameters = trained.initial_parameters(random_);
    if (genome.recipe && !genome.final_batch_norm) start_from_biases(trained);
    if (training.start) inherited_ = nn::inherit(model_, *training.start);
  }

  /// Gives the mean loss.
  double run_epoch(int epoch) {
    std::span<const std::size_t> order = sampler_.next_epoch(random_);
    // A last batch of a few samples would make a wild step, and sway the batch norms' statistics.
    const std::size_t rest = order.size() % batch_size_;
    if (genome_.recipe && rest < order.size() && rest < batch_size_ / 2)
      order = order.first(order.size() - rest);
    const auto count = static_cast<double>(order.size());
    double total = 0;
    for (std::size_t first = 0; first < order.size(); first += batch_size_) {
      const float loss = learn(order.subspan(first, std::min(batch_size_, order.size() - first)));
      if (!std::isfinite(loss)) {
        throw Diverged("the training diverged in epoch {}: its loss is no longer finite",
                       epoch + 1);
      }
      if (++batches_ % recipe_.accumulation == 0)
        step(rate_at(genome_, epoch + static_cast<double>(first) / count));
      total += double{loss} * batch_.size();
    }
    samples_ += count;
    return total / count;
  }

  std::vector<float> predict(const ImageSet& images,
                             const std::function<nn::Distortion()>& distort) override {
    std::vector<float> outputs;
    for (std::size_t first = 0; first < images.size(); first += batch_size_) {
      batch_.clear();
      for (std::size_t i = first; i < std::min(first + batch_size_, images.size()); ++i)
        batch_.add(images[i].pixels, distort ? distort() : nn::Distortion());
      batch_.finish(static_cast<std::uint32_t>(outputs.size()));
      const nn::Planes& last = engine_->forward(
          {.inputs = batch_.inputs(), .samples = batch_.size(), .parameters = model_.parameters});
      for (int lane = 0; lane < batch_.size(); ++lane) {
        for (int output = 0; output < last.shape.channels; ++output)
          outputs.push_back(last.plane(output)[lane]);
      }
    }
    require_finite(outputs, "outputs");
    return outputs;
  }

  RunnableModel model() const override { return runnable(std::make_shared<nn::Model>(model_)); }

  Validation validate(const ImageSet& images) {
    require_finite(model_.parameters.weights, "weights");
    require_finite(model_.parameters.statistics, "statistics");
    Validation validation = objective_->validate(*this, images);
    require_finite(validation.outputs, "outputs");
    return validation;
  }

  const nn::Model& trained_model() const { return model_; }
  int validations() const { return plan_.validations; }
  double inherited() const { return inherited_; }
  double samples() const { return samples_; }

 private:
  /// The outputs start near what the head takes for a fair first guess.
  void start_from_biases(const nn::Network& network) {
    const nn::Layer& last_linear = network.layers().end()[-2];
    const auto weights = std::span(model_.parameters.weights).subspan(last_linear.first_weight);
    for (float& weight : weights) weight *= 0.1F;
    objective_->set_first_biases(weights.subspan(last_linear.weight_count()));
  }

  float learn(std::span<const std::size_t> examples) {
    batch_.clear();
    for (const std::size_t example : examples) {
      const Objective::Sample sample = objective_->draw(example, batch_.size(), random_);
      batch_.add(images_[sample.image].pixels, sample.distortion);
    }
    batch_.finish(static_cast<std::uint32_t>(random_.next()));
    const nn::Engine::Pass pass{.inputs = batch_.inputs(),
                                .samples = batch_.size(),
                                .parameters = model_.parameters,
                                .dropout_key = static_cast<std::uint32_t>(random_.next())};
    const nn::Planes& outputs = engine_->forward(pass);
    const float loss = objective_->replace_with_gradient(outputs, batch_.size());
    if (recipe_.mining > 0) note_errors(examples, outputs);
    engine_->backward(pass, gradients_);
    std::ranges::transform(summed_gradients_, gradients_, summed_gradients_.begin(), std::plus());
    return loss;
  }

  /// Whatever the loss, the size of its gradient says how far off a sample is.
  void note_errors(std::span<const std::size_t> examples, const nn::Planes& gradient) {
    for (std::size_t lane = 0; lane < examples.size(); ++lane) {
      float error = 0;
      for (int channel = 0; channel < gradient.shape.channels; ++channel) {
        for (int pixel = 0; pixel < gradient.shape.pixels(); ++pixel)
          error += std::abs(gradient.plane(channel)[pixel * gradient.lanes + lane]);
      }
      sampler_.note(examples[lane], error * static_cast<float>(examples.size()));
    }
  }

  void step(double rate) {
    if (muon_) muon_->step(model_.parameters.weights, summed_gradients_, rate);
    optimizer_.step(model_.parameters.weights, summed_gradients_, rate);
    std::ranges::fill(summed_gradients_, 0);
  }

  const ImageGenome& genome_;
  Recipe recipe_;
  const ImageSet& images_;
  std::size_t batch_size_;
  Random random_;
  std::unique_ptr<Objective> objective_;
  Objective::Plan plan_;
  nn::Model model_;
  nn::Batch batch_;
  BalancedSampler sampler_;
  std::vector<float> gradients_;
  std::vector<float> summed_gradients_;  // Of the batches since the last step.
  nn::OptimizerState optimizer_;
  std::optional<nn::Muon> muon_;
  std::unique_ptr<nn::Engine> engine_;
  double inherited_ = 0;
  std::int64_t batches_ = 0;
  double samples_ = 0;
};

}  // namespace

Trained train(const ImageGenome& genome, const ImageSet& train, const ImageSet& validation,
              const Training& training) {
  const Time start = Clock::now();
  const auto head = training.head(training.description);
  Trainer trainer(genome, *head, train, training);
  Trained trained{
      .model = {}, .inherited = trainer.inherited(), .start_seconds = since(start).count()};

  const int validation_period = (genome.epochs + trainer.validations() - 1) / trainer.validations();
  Seconds in_loop{0};
  for (int epoch = 1; epoch <= genome.epochs; ++epoch) {
    const Time epoch_start = Clock::now();
    const double loss = trainer.run_epoch(epoch - 1);
    in_loop += since(epoch_start);
    trained.curves["loss"].push_back(loss);
    Json& quality = trained.curves["quality"].emplace_back();
    if ((genome.epochs - epoch) % validation_period == 0) {
      Validation validated = trainer.validate(validation);
      const auto scores = head->score(validation, validated.outputs);
      trained.model = trainer.trained_model();
      trained.model.description.update(thresholds_of(*scores));
      trained.outputs = std::move(validated.outputs);
      trained.metrics = scores->metrics();
      trained.metrics.update(validated.metrics);
      quality = trained.quality = validated.quality.value_or(scores->quality());
    }
    if (training.on_epoch) training.on_epoch(epoch, loss);
  }
  record_training(
      trained.model.description, train,
      training.start ? TrainingRecord::in(training.start->description) : TrainingRecord());
  trained.samples_per_second = trainer.samples() / in_loop.count();
  return trained;
}

}  // namespace brood::images
