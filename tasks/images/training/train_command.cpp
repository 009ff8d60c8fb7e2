#include "tasks/images/training/train_command.hpp"

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "nn/export/formats.hpp"
#include "nn/model_file.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/training/local_rounds.hpp"
#include "tasks/images/training/packed_data.hpp"

namespace brood::images {
namespace {

void require_expressible(const nn::Network& network, const fs::path& file) {
  const nn::Format* format = nn::find_format(file.extension().string());
  if (format == nullptr) return;
  if (const auto obstacle = format->obstacle(network))
    throw Misuse("--out: {} cannot express this model, as {}", format->name, *obstacle);
}

ImageSet training_images(const PackedData& data, bool takes_all) {
  ImageSet images = data.split(Split::train);
  if (!takes_all) return images;
  for (const Split split : {Split::validation, Split::test}) {
    const ImageSet more = data.split(split);
    for (std::size_t i = 0; i < more.size(); ++i)
      images.add(more[i].name, more[i].target, fitted(more.image(i), images.shape));
  }
  log::info("all {} images are trained on, so the figures below flatter the model", images.size());
  return images;
}

/// The name has a digest of all that makes the training, but for its budget and its replicas. So no
/// other training takes the file for its own.
fs::path checkpoint_for(const ImageGenome& genome, const PackedData& data, const Training& training,
                        const TrainRequest& request) {
  const Json identity{genome.to_json(),
                      data.settings(),
                      data.digest(),
                      training.batch_size,
                      training.seed,
                      request.all_data,
                      training.start ? sha256(nn::pack(*training.start)) : ""};
  return request.out.parent_path() /
         fmt::format("training-{:.12}.checkpoint", sha256(to_text(identity)));
}

}  // namespace

Findings train_genome(const ProblemKind& problem, const ImageKind& kind,
                      const nn::EngineMaker& engine, const Json& genome_file,
                      TrainRequest request) {
  if (!request.options.empty()) {
    throw Misuse("{} is for a perceptron, whose genome is like {{\"hidden\": [1000, 500]}}",
                 flag_of(request.options.begin().key()));
  }
  auto genome = read_genome<ImageGenome>(genome_file, request.genome_file);
  if (!genome.recipe && (request.minutes || request.workers > 1))
    throw Misuse("--minutes and --workers need brood's recipe, and {} has DiTEF's",
                 request.genome_file.string());
  // A file of a DiTEF individual says what it was bred for.
  if (const auto role = "/configuration/type"_json_pointer; genome_file.contains(role))
    request.settings.emplace("role", genome_file[role]);
  const PackedData data(problem, kind, request);
  const ImageSet images = training_images(data, request.all_data);
  const ImageSet validation = data.split(Split::validation);

  Training training{.head = kind.head,
                    .description = kind.describe(data.settings(), images.classes),
                    .engine = engine,
                    .seed = request.seed,
                    .start = request.start};
  training.batch_size = request.batch_size.value_or(genome.batch_size(training.batch_size));
  const Outputs outputs = kind.head(training.description)->outputs();
  require_expressible(genome.decoding_network(images.shape, outputs), request.out);
  training.stop = request.catch_stop();

  Trained trained;
  if (genome.recipe) {
    LocalRounds rounds{
        .replicas = request.workers,
        .epochs = request.minutes ? request.epochs : request.epochs.value_or(genome.epochs),
        .checkpoint = checkpoint_for(genome, data, training, request)};
    if (request.minutes) rounds.seconds = 60 * *request.minutes;
    trained = train_in_rounds(genome, images, validation, training, rounds);
  } else {
    genome.epochs = request.epochs.value_or(genome.epochs);
    training.on_epoch = [&](int epoch, double loss) {
      log::info("epoch {} of {}: loss {:.5f}", epoch, genome.epochs, loss);
    };
    trained = train(genome, images, validation, training);
  }
  if (request.start)
    log::info("{:.0f}% of the weights came from the earlier model", 100 * trained.inherited);
  return data.finish(
      trained.model, genome.to_json(), genome.layers(images.shape, outputs),
      {{"samples_per_second", trained.samples_per_second},
       {"samples", samples_of(trained.model)},
       {"start_seconds", trained.start_seconds},
       {"epochs", std::lround(static_cast<double>(trained.samples) / trained.epoch_size)},
       {"curves", trained.curves},
       {"validation", trained.metrics}});
}

}  // namespace brood::images
