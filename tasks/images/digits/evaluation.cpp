#include <malloc.h>

#include "datasets/shards/shards.hpp"
#include "nn/model_file.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/images/digits/torch/job.hpp"
#include "tasks/images/digits/torch/train_command.hpp"
#include "tasks/registry.hpp"

namespace brood::digits {
namespace {

Outcome evaluate(const Json& genome, std::uint64_t seed, Assignment& assignment) {
  malloc_trim(0);
  const Time start = Clock::now();
  const Json& settings = assignment.settings;
  const Perceptron network = Perceptron::from(genome);
  const auto train = datasets::map_data_file(assignment.data, Split::train, assignment.shards);
  const auto validation =
      datasets::map_data_file(assignment.data, Split::validation, assignment.shards);
  nn::ranks::Job job = job_for(network, train, seed);
  job.grain = settings.at("grain");
  const nn::ranks::Trained trained = nn::ranks::launch(
      job, {examples_of(train), examples_of(validation)}, {.ranks = settings.at("ranks")});
  if (trained.has_diverged()) return Outcome::failure("its loss is no longer a finite number");

  const double accuracy = trained.curves.at("quality").back();
  const std::int64_t macs = macs_of(job.widths);
  Outcome outcome{.fitness = accuracy,
                  .metrics = {{"accuracy", accuracy},
                              {"macs", macs},
                              {"samples", network.epochs * train.size()},
                              {"ranks", trained.usages.size()},
                              {"samples_per_second", std::lround(trained.samples_per_second)}},
                  .curves = trained.curves,
                  .tradeoff = Tradeoff{.quality = accuracy, .cost = static_cast<double>(macs)},
                  .seconds = since(start).count()};
  if (assignment.keep.wants(outcome)) {
    outcome.files = {{"model", assignment.attach(nn::pack(trained_model(network, trained, train)))},
                     {"outputs", assignment.attach(pack_outputs(trained.outputs))}};
  }
  return outcome;
}

}  // namespace

Evaluation evaluation(const nn::EngineChoice& engine) {
  const auto train = [on_cpu = engine.device == "cpu"](const Json& genome,
                                                       const TrainRequest& request) {
    if (!on_cpu) throw Misuse("a perceptron trains on the CPU alone; drop --device");
    return train_perceptron(genome, request);
  };
  return {.candidate = evaluate, .train = train};
}

}  // namespace brood::digits
