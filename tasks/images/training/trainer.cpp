#include "tasks/images/training/trainer.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include "common/time.hpp"
#include "nn/inheritance.hpp"
#include "nn/int8/rounded_weights.hpp"
#include "nn/training/batch.hpp"
#include "nn/training/layer_recipe.hpp"
#include "nn/training/muon.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/fused_model.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/training/in_int8.hpp"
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

}  // namespace

class Trainer : public Predictor {
 public:
  Trainer(const ImageGenome& genome, const Head& head, const ImageSet& images,
          const Training& training)
      : genome_(genome),
        recipe_(genome.recipe.value_or(Recipe())),
        images_(images),
        batch_size_(training.batch_size),
        is_for_int8_(training.int8),
        random_(training.seed),
        objective_(head.objective(genome, images)),
        plan_(objective_->plan()),
        model_{.network = genome.decoding_network(images.shape, head.outputs()),
               .description = training.description},
        batch_(plan_.sampling, training.batch_size),
        sampler_(plan_.classes, plan_.epoch_size, recipe_.balance, recipe_.mining),
        gradients_(model_.network.weight_count()),
        summed_gradients_(gradients_.size()),
        optimizer_(genome.optimizer, recipe_.weight_decay,
                   genome.recipe ? nn::weight_groups_of(model_.network)
                                 : std::vector{nn::WeightGroup{.count = gradients_.size()}}) {
    const nn::Network trained = genome.network(plan_.sampling.sample, head.outputs());
    model_.description.update(plan_.description);
    if (recipe_.muon) muon_.emplace(trained);
    engine_ = training.engine(trained, training.batch_size);
    model_.parameters = trained.initial_parameters(random_);
    if (genome.recipe) nn::start_near_identity(trained, model_.parameters, random_);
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
    rounds_weights_ = is_for_int8_ && is_late(rate_at(genome_, epoch + 1) / genome_.learning_rate);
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

  TrainedRound run_round(const nn::Checkpoint& from, const nn::RoundPlan& plan) {
    const Time start = Clock::now();
    set_parameters(from.parameters);
    set_moments(from.moments);
    optimizer_.resume(from.steps, genome_.weight_decay_for(plan.length / epoch_size()));
    random_ = Random(plan.seed);
    rounds_weights_ = is_for_int8_ && is_late(plan.last_rate);
    // A new optimiser has no moments yet, so its first steps are short.
    const double step_size = static_cast<double>(batch_size_) * recipe_.accumulation;
    const double warmup_steps = std::clamp(recipe_.warmup * plan.length / step_size, 1.0, 30.0);

    TrainedRound round;
    nn::Checkpoint& change = round.change;
    const auto share_done = [&] {
      return std::max(since(start).count() / plan.seconds.value_or(HUGE_VAL),
                      plan.samples
                          ? static_cast<double>(round.samples) / static_cast<double>(*plan.samples)
                          : 0);
    };
    double done = 0;
    while (done < 1) {
      for (int i = 0; i < recipe_.accumulation; ++i) {
        round.loss += double{learn(next_batch())} * batch_.size();
        round.samples += batch_.size();
      }
      if (!std::isfinite(round.loss))
        throw Diverged("the training diverged: its loss is no longer finite");
      const double warmth =
          std::min(1.0, static_cast<double>(from.steps + ++change.steps) / warmup_steps);
      step(genome_.learning_rate * warmth * std::lerp(plan.first_rate, plan.last_rate, done));
      done = share_done();
    }
    round.loss /= static_cast<double>(round.samples);
    change.parameters = model_.parameters;
    require_finite(change.parameters.weights, "weights");
    std::ranges::transform(change.parameters.weights, from.parameters.weights,
                           change.parameters.weights.begin(), std::minus());
    for (const std::span<float> part : moments())
      change.moments.insert(change.moments.end(), part.begin(), part.end());
    return round;
  }

  /// Takes the weights, and measures their batch norms' statistics on training samples.
  void calibrate(const nn::Parameters& parameters) {
    constexpr int batches = 40;  // After so many, the old statistics have a share of 1.5%.
    set_parameters(parameters);
    for (int i = 0; i < batches && !parameters.statistics.empty(); ++i)
      engine_->forward(training_pass(next_batch()));
  }

  std::vector<float> predict(const ImageSet& images,
                             const std::function<nn::Distortion()>& distort) override {
    std::vector<float> outputs;
    for (std::size_t first = 0; first < images.size(); first += batch_size_) {
      batch_.clear();
      for (std::size_t i = first; i < std::min(first + batch_size_, images.size()); ++i)
        batch_.add(images[i].pixels, distort ? distort() : nn::Distortion());
      batch_.finish(static_cast<std::uint32_t>(outputs.size()));
      const nn::FeatureMaps last =
          engine_->forward({.batch = batch_, .parameters = model_.parameters});
      std::ranges::copy(last.all(), std::back_inserter(outputs));
    }
    require_finite(outputs, "outputs");
    return outputs;
  }

  RunnableModel model() const override { return on_fused_engine(model_); }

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
  double epoch_size() const { return static_cast<double>(plan_.epoch_size); }

 private:
  /// The outputs start near what the head takes for a fair first guess.
  void start_from_biases(const nn::Network& network) {
    const nn::Layer& last_linear = network.layers().end()[-2];
    const auto weights = std::span(model_.parameters.weights).subspan(last_linear.first_weight);
    for (float& weight : weights) weight *= 0.1F;
    objective_->set_first_biases(weights.subspan(last_linear.weight_count()));
  }

  void set_parameters(const nn::Parameters& parameters) {
    if (parameters.weights.size() != model_.parameters.weights.size() ||
        parameters.statistics.size() != model_.parameters.statistics.size())
      throw Misuse("the weights are not those of this genome");
    model_.parameters = parameters;
  }

  std::vector<std::span<float>> moments() {
    std::vector<std::span<float>> parts = optimizer_.moments();
    if (muon_) std::ranges::copy(muon_->moments(), std::back_inserter(parts));
    return parts;
  }

  /// The moments that are missing are 0.
  void set_moments(std::span<const float> stored) {
    for (const std::span<float> part : moments()) {
      const std::size_t count = std::min(part.size(), stored.size());
      std::ranges::fill(part, 0);
      std::ranges::copy(stored.first(count), part.begin());
      stored = stored.subspan(count);
    }
  }

  /// A full batch, which may run on into the next epoch.
  std::vector<std::size_t> next_batch() {
    std::vector<std::size_t> examples(batch_size_);
    for (std::size_t& example : examples) {
      if (rest_of_epoch_.empty()) rest_of_epoch_ = sampler_.next_epoch(random_);
      example = rest_of_epoch_.front();
      rest_of_epoch_ = rest_of_epoch_.subspan(1);
    }
    return examples;
  }

  nn::Engine::Pass training_pass(std::span<const std::size_t> examples) {
    batch_.clear();
    for (const std::size_t example : examples) {
      const Objective::Sample sample = objective_->draw(example, batch_.size(), random_);
      batch_.add(images_[sample.image].pixels, sample.distortion);
    }
    batch_.finish(static_cast<std::uint32_t>(random_.next()));
    return {.batch = batch_,
            .parameters = model_.parameters,
            .dropout_key = static_cast<std::uint32_t>(random_.next())};
  }

  float learn(std::span<const std::size_t> examples) {
    std::optional<nn::RoundedWeights> rounded;
    if (rounds_weights_) rounded.emplace(model_);
    const nn::Engine::Pass pass = training_pass(examples);
    const nn::FeatureMaps outputs = engine_->forward(pass);
    const float loss = objective_->replace_with_gradient(outputs);
    if (recipe_.mining > 0) note_errors(examples, outputs);
    engine_->backward(pass, gradients_);
    std::ranges::transform(summed_gradients_, gradients_, summed_gradients_.begin(), std::plus());
    return loss;
  }

  /// Whatever the loss, the size of its gradient says how far off a sample is.
  void note_errors(std::span<const std::size_t> examples, nn::FeatureMaps gradient) {
    for (int sample = 0; sample < gradient.samples; ++sample) {
      float error = 0;
      for (const float value : gradient.of(sample)) error += std::abs(value);
      sampler_.note(examples[sample], error * static_cast<float>(gradient.samples));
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
  bool is_for_int8_;
  bool rounds_weights_ = false;
  Random random_;
  std::unique_ptr<Objective> objective_;
  Objective::Plan plan_;
  nn::Model model_;
  nn::Batch batch_;
  BalancedSampler sampler_;
  std::span<const std::size_t> rest_of_epoch_;  // In rounds.
  std::vector<float> gradients_;
  std::vector<float> summed_gradients_;  // Of the batches since the last step.
  nn::OptimizerState optimizer_;
  std::optional<nn::Muon> muon_;
  std::unique_ptr<nn::Engine> engine_;
  double inherited_ = 0;
  std::int64_t batches_ = 0;
  double samples_ = 0;
};

namespace {

/// Fills in the model and its figures, as the trainer has them now.
void judge(Trained& trained, Trainer& trainer, const Head& head, const ImageSet& validation) {
  Validation validated = trainer.validate(validation);
  const auto scores = head.score(validation, validated.outputs);
  trained.model = trainer.trained_model();
  trained.model.description.update(thresholds_of(*scores));
  trained.outputs = std::move(validated.outputs);
  trained.metrics = scores->metrics();
  trained.metrics.update(validated.metrics);
  trained.quality = validated.quality.value_or(scores->quality());
}

/// Notes in the model's description what it and its ancestors were trained on.
void record(Trained& trained, const ImageSet& images, const std::optional<nn::Model>& start) {
  Json& description = trained.model.description;
  record_training(description, images,
                  start ? TrainingRecord::in(start->description) : TrainingRecord());
  description["samples"] = trained.samples + (start ? samples_of(*start) : 0);
}

}  // namespace

std::int64_t samples_of(const nn::Model& model) {
  return std::llround(number_among(model.description, "samples").value_or(0));
}

Trained train(const ImageGenome& genome, const ImageSet& train, const ImageSet& validation,
              const Training& training) {
  const Time start = Clock::now();
  const auto head = training.head(training.description);
  Trainer trainer(genome, *head, train, training);
  Trained trained{.model = {},
                  .epoch_size = trainer.epoch_size(),
                  .inherited = trainer.inherited(),
                  .start_seconds = since(start).count()};

  const int validation_period = (genome.epochs + trainer.validations() - 1) / trainer.validations();
  Seconds in_loop{0};
  bool is_stopped = false;
  for (int epoch = 1; epoch <= genome.epochs && !is_stopped; ++epoch) {
    const Time epoch_start = Clock::now();
    const double loss = trainer.run_epoch(epoch - 1);
    in_loop += since(epoch_start);
    is_stopped = training.stop.stop_requested();
    trained.curves["loss"].push_back(loss);
    Json& quality = trained.curves["quality"].emplace_back();
    if (is_stopped || (genome.epochs - epoch) % validation_period == 0) {
      judge(trained, trainer, *head, validation);
      quality = trained.quality;
    }
    if (training.on_epoch) training.on_epoch(epoch, loss);
  }
  trained.samples = std::llround(trainer.samples());
  trained.samples_per_second = trainer.samples() / in_loop.count();
  record(trained, train, training.start);
  return trained;
}

struct RoundTrainer::Parts {
  Parts(const ImageGenome& genome, const ImageSet& images, const Training& training)
      : images(images),
        training(training),
        head(training.head(training.description)),
        trainer(genome, *head, images, training) {}

  const ImageSet& images;
  const Training& training;
  std::unique_ptr<Head> head;
  Trainer trainer;
};

RoundTrainer::RoundTrainer(const ImageGenome& genome, const ImageSet& images,
                           const Training& training)
    : parts_(std::make_unique<Parts>(genome, images, training)) {}
RoundTrainer::RoundTrainer(RoundTrainer&&) noexcept = default;
RoundTrainer::~RoundTrainer() = default;

const nn::Parameters& RoundTrainer::first_parameters() const {
  return parts_->trainer.trained_model().parameters;
}

double RoundTrainer::epoch_size() const { return parts_->trainer.epoch_size(); }

TrainedRound RoundTrainer::run(const nn::Checkpoint& from, const nn::RoundPlan& plan) {
  return parts_->trainer.run_round(from, plan);
}

Trained RoundTrainer::validate(const nn::Parameters& parameters, const ImageSet& validation) {
  Trainer& trainer = parts_->trainer;
  Trained trained{.model = {}, .epoch_size = epoch_size(), .inherited = trainer.inherited()};
  trainer.calibrate(parameters);
  judge(trained, trainer, *parts_->head, validation);
  record(trained, parts_->images, parts_->training.start);
  return trained;
}

}  // namespace brood::images
