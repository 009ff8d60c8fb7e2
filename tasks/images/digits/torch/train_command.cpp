#include "tasks/images/digits/torch/train_command.hpp"

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "datasets/shards/released_files.hpp"
#include "nn/training/ranks/checkpoint.hpp"
#include "tasks/images/digits/digits.hpp"
#include "tasks/images/digits/head.hpp"
#include "tasks/images/digits/loading.hpp"
#include "tasks/images/digits/torch/job.hpp"
#include "tasks/images/training/packed_data.hpp"

namespace brood::digits {
namespace {

std::string checkpoint_for(const TrainRequest& request) {
  const fs::path named_after = request.out.empty() ? request.genome_file : request.out;
  std::string file =
      request.options.value("checkpoint", named_after.filename().string() + ".checkpoint");
  require_folder_of(file, "--checkpoint");
  return file;
}

/// It digests the images as earlier versions packed them, so that their checkpoints keep their
/// identity.
std::string identity_of(const Perceptron& network, std::uint64_t seed,
                        const images::PackedData& data) {
  const datasets::ImageSet train = data.split(Split::train);
  const datasets::ImageSet validation = data.split(Split::validation);
  Sha256 hash;
  hash.add(datasets::released_digits_kind.start({{"shape", datasets::sizes_of(train.shape)},
                                                 {"classes", train.classes},
                                                 {"counts", {train.size(), validation.size()}}}));
  for (const datasets::ImageSet* split : {&train, &validation}) {
    const nn::ranks::Examples examples = examples_of(*split);
    for (const auto* bytes : {&examples.labels, &examples.inputs})
      hash.add({reinterpret_cast<const char*>(bytes->data()), bytes->size()});
  }
  return sha256(fmt::format("{} {} {}", to_text(network.to_json()), seed, hash.finish()));
}

/// A checkpoint can only go on with the split that it began with.
std::unique_ptr<images::PackedData> data_for(const Perceptron& network,
                                             const std::string& checkpoint,
                                             const TrainRequest& request) {
  if (fs::exists(checkpoint)) {
    ProblemKind released = problem_kind();
    released.load_data = load_pictures_as_released;
    auto data = std::make_unique<images::PackedData>(released, image_kind(), request);
    if (nn::ranks::Checkpoint::identity_in(checkpoint) ==
        identity_of(network, request.seed, *data)) {
      log::info("{} goes on with the split of version 0.2", checkpoint);
      return data;
    }
  }
  return std::make_unique<images::PackedData>(problem_kind(), image_kind(), request);
}

}  // namespace

Findings train_perceptron(const Json& genome, const TrainRequest& request) {
  if (request.start) throw Misuse("--from is for convolutional networks, and not for a perceptron");
  if (request.minutes || request.workers > 1 || request.all_data)
    throw Misuse(
        "--minutes, --workers and --all-data are for convolutional networks; a perceptron "
        "has --epochs and --ranks");
  const std::string checkpoint = checkpoint_for(request);
  const fs::path timeline = request.options.value("timeline", "");
  if (!timeline.empty() && timeline.extension() != ".svg")
    throw Misuse("--timeline must name a .svg file");
  require_folder_of(timeline, "--timeline");
  auto network = images::read_genome<Perceptron>(genome, request.genome_file);
  network.epochs = request.epochs.value_or(network.epochs);
  network.batch_size = request.batch_size.value_or(network.batch_size);

  const auto data = data_for(network, checkpoint, request);
  const datasets::ImageSet train = data->split(Split::train);
  nn::ranks::Job job = job_for(network, train, request.seed);
  const std::int64_t macs = macs_of(job.widths);
  if (macs > max_weights) {
    throw Misuse("{} has {} weights, over the limit of {}", request.genome_file.string(), macs,
                 max_weights);
  }

  job.threads = request.threads;
  job.grain = request.options.value("grain", job.grain);
  job.checkpoint = checkpoint;
  job.identity = identity_of(network, request.seed, *data);
  job.checkpoint_seconds = request.options.value("checkpoint_seconds", job.checkpoint_seconds);
  job.logs = true;
  const nn::ranks::Trained trained = nn::ranks::launch(
      job, {examples_of(train), examples_of(data->split(Split::validation))},
      {.ranks = request.options.value("ranks", 1), .hosts = request.options.value("hosts", "")});
  if (trained.has_diverged()) {
    fs::remove(job.checkpoint);
    throw Error("the loss is no longer a finite number; lower the genome's learning_rate");
  }
  Json result{{"samples_per_second", trained.samples_per_second},
              {"epochs", network.epochs},
              {"curves", trained.curves},
              {"validation", {{"accuracy", trained.curves.at("quality").back()}}}};
  for (const nn::ranks::Usage& usage : trained.usages) result["ranks"].push_back(usage.summary());
  Findings findings =
      data->finish(trained_model(network, trained, train), network.to_json(),
                   network.layers(train.shape, train.classes.size()), std::move(result));
  if (!timeline.empty()) write_file(timeline, timeline_svg(trained.usages));
  fs::remove(job.checkpoint);
  findings.text += '\n' + usage_table(trained.usages);
  return findings;
}

}  // namespace brood::digits
