#include "tasks/images/training/candidates.hpp"

#include <malloc.h>

#include "common/time.hpp"
#include "nn/model_file.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/images/data/teaching.hpp"
#include "tasks/images/fused_model.hpp"
#include "tasks/images/memory_limits.hpp"
#include "tasks/images/training/in_int8.hpp"
#include "tasks/images/training/train_command.hpp"
#include "tasks/images/training/trainer.hpp"

namespace brood::images {
namespace {

class CandidateTraining {
 public:
  CandidateTraining(const ImageKind& kind, nn::EngineMaker engine)
      : kind_(kind), engine_(std::move(engine)) {}

  Outcome operator()(const Json& genome, std::uint64_t seed, Assignment& assignment) {
    map_data(assignment);
    try {
      return evaluate(ImageGenome::from(genome), seed, assignment);
    } catch (const Diverged& error) {
      return Outcome::failure(error.what());
    } catch (const Misuse& error) {
      return Outcome::failure(error.what());
    }
  }

  RoundResult operator()(const RoundPayload& payload, Assignment& assignment) {
    const Time start = Clock::now();
    map_data(assignment);
    const ImageGenome genome = ImageGenome::from(payload.genome);
    const Training training = training_for(genome, assignment.settings, payload.plan.seed);
    const auto from = nn::Checkpoint::unpack(read_file(assignment.shards / payload.checkpoint));
    RoundTrainer trainer(genome, train_, training);
    nn::RoundPlan plan = payload.plan;
    // The round ends on time, however long this slot has taken to get ready.
    if (plan.seconds) plan.seconds = std::max(*plan.seconds - since(start).count(), 0.01);
    try {
      const auto [change, samples, loss] = trainer.run(from, plan);
      return {.change = assignment.attach(change.pack()), .samples = samples, .loss = loss};
    } catch (const Diverged& error) {
      return {.error = error.what()};
    }
  }

 private:
  void map_data(const Assignment& assignment) {
    const Json& settings = assignment.settings;
    if (assignment.data != mapped_file_ || settings != mapped_settings_) {
      mapped_file_.clear();
      train_ = with_taught_images(
          kind_.map_split(settings, assignment.data, assignment.shards, Split::train),
          assignment.data, assignment.shards);
      validation_ =
          kind_.map_split(settings, assignment.data, assignment.shards, Split::validation);
      mapped_file_ = assignment.data;
      mapped_settings_ = settings;
    }
  }

  Training training_for(const ImageGenome& genome, const Json& settings, std::uint64_t seed) const {
    return {.head = kind_.head,
            .description = kind_.describe(settings, train_.classes),
            .engine = engine_,
            .batch_size = genome.batch_size(settings.at("batch_size")),
            .seed = seed,
            .int8 = settings.value("int8", false)};
  }

  Outcome evaluate(const ImageGenome& genome, std::uint64_t seed, Assignment& assignment) const {
    malloc_trim(0);  // Or a slot would keep the memory of its largest candidate for good.
    const Json& settings = assignment.settings;
    Training training = training_for(genome, settings, seed);
    if (assignment.start) training.start = nn::unpack(read_file(*assignment.start));
    const std::int64_t macs =
        genome.decoding_network(train_.shape, kind_.head(training.description)->outputs()).macs();
    // A leader is also validated while it is wider than the limit.
    if (macs > settings.at("max_macs") && !assignment.is_trained)
      throw Misuse("its {} MACs are over the limit of {}", macs, to_text(settings.at("max_macs")));

    const Time start = Clock::now();
    Trained trained = assignment.is_trained && training.start
                          ? RoundTrainer(genome, train_, training)
                                .validate(training.start->parameters, validation_)
                          : train(genome, train_, validation_, training);
    if (training.int8)
      judge_in_int8(trained, genome, *kind_.head(training.description), train_, validation_);
    const auto memory = MemoryLimits::from(settings, trained.model.description);
    if (const auto excess = memory.excess_of(trained.model.network);
        excess && !assignment.is_trained)
      throw Misuse("it needs {}", *excess);
    trained.metrics.update(memory.metrics_of(trained.model.network));
    const auto latency = assignment.latency_ms;
    const Tradeoff tradeoff{.quality = trained.quality, .cost = latency.value_or(macs)};
    const double price = settings.at(latency ? "latency_factor" : "cost_factor");
    Outcome outcome{.fitness = tradeoff.quality - price * tradeoff.cost,
                    .metrics = trained.metrics,
                    .curves = trained.curves,
                    .tradeoff = tradeoff,
                    .seconds = since(start).count(),
                    .samples = trained.samples};
    outcome.metrics.update({{"macs", macs},
                            {"weights", trained.model.network.weight_count()},
                            {"samples", samples_of(trained.model)}});
    if (trained.samples > 0)
      outcome.metrics["samples_per_second"] = std::lround(trained.samples_per_second);
    if (const auto taught =
            std::ranges::count_if(train_.examples, &datasets::Example::is_model_labelled))
      outcome.metrics["taught_frames"] = taught;
    if (latency) outcome.metrics["latency_ms"] = *latency;
    if (training.start && trained.samples > 0) outcome.metrics["inherited"] = trained.inherited;
    if (genome.recipe && assignment.keep.wants_weights(outcome))
      outcome.weights = assignment.attach(nn::pack(trained.model));
    if (assignment.teaches) {
      outcome.taught_data = assignment.attach(taught_data(*kind_.head(trained.model.description),
                                                          on_fused_engine(trained.model),
                                                          assignment.data, assignment.shards));
    }
    if (assignment.keep.wants(outcome)) {
      outcome.files = {{"model", assignment.attach(nn::pack(trained.model))},
                       {"outputs", assignment.attach(pack_outputs(trained.outputs))}};
    }
    return outcome;
  }

  ImageKind kind_;
  nn::EngineMaker engine_;
  fs::path mapped_file_;
  Json mapped_settings_;
  ImageSet train_;
  ImageSet validation_;
};

}  // namespace

Evaluation training_evaluation(const ProblemKind& problem, const ImageKind& kind,
                               const nn::EngineMaker& engine) {
  return {.candidate = CandidateTraining(kind, engine),
          .round = CandidateTraining(kind, engine),
          .train = [problem, kind, engine](const Json& genome, const TrainRequest& request) {
            return train_genome(problem, kind, engine, genome, request);
          }};
}

}  // namespace brood::images
