#include "tasks/images/training/train_command.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "common/log.hpp"
#include "nn/export/formats.hpp"
#include "tasks/images/training/packed_data.hpp"
#include "tasks/images/training/trainer.hpp"

namespace brood::images {
namespace {

void require_expressible(const nn::Network& network, const fs::path& file) {
  const nn::Format* format = nn::find_format(file.extension().string());
  if (format == nullptr) return;
  if (const auto obstacle = format->obstacle(network))
    throw Misuse("--out: {} cannot express this model, as {}", format->name, *obstacle);
}

}  // namespace

Findings train_genome(const ProblemKind& problem, const ImageKind& kind,
                      const nn::EngineMaker& engine, const Json& genome_file,
                      TrainRequest request) {
  if (!request.options.empty()) {
    throw Misuse("--{} is for a perceptron, whose genome is like {{\"hidden\": [1000, 500]}}",
                 boost::replace_all_copy(request.options.begin().key(), "_", "-"));
  }
  auto genome = read_genome<ImageGenome>(genome_file, request.genome_file);
  genome.epochs = request.epochs.value_or(genome.epochs);
  // A file of a DiTEF individual says what it was bred for.
  if (const auto role = "/configuration/type"_json_pointer; genome_file.contains(role))
    request.settings.emplace("role", genome_file[role]);
  const PackedData data(problem, kind, request);
  const ImageSet images = data.split(Split::train);

  Training training{.head = kind.head,
                    .description = kind.describe(data.settings(), images.classes),
                    .engine = engine,
                    .seed = request.seed,
                    .start = request.start};
  training.batch_size = request.batch_size.value_or(training.batch_size);
  training.on_epoch = [&](int epoch, double loss) {
    log::info("epoch {} of {}: loss {:.5f}", epoch, genome.epochs, loss);
  };
  const Outputs outputs = kind.head(training.description)->outputs();
  require_expressible(genome.decoding_network(images.shape, outputs), request.out);

  const Trained trained = train(genome, images, data.split(Split::validation), training);
  if (request.start)
    log::info("{:.0f}% of the weights came from the earlier model", 100 * trained.inherited);
  return data.finish(trained.model, genome.layers(images.shape, outputs),
                     {{"samples_per_second", trained.samples_per_second},
                      {"start_seconds", trained.start_seconds},
                      {"epochs", genome.epochs},
                      {"curves", trained.curves},
                      {"validation", trained.metrics}});
}

}  // namespace brood::images
