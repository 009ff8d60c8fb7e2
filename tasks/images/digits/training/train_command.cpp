#include "tasks/images/digits/training/train_command.hpp"

#include "common/log.hpp"
#include "tasks/images/digits/digits.hpp"
#include "tasks/images/digits/head.hpp"
#include "tasks/images/digits/loading.hpp"
#include "tasks/images/digits/model.hpp"
#include "tasks/images/digits/training/launch.hpp"
#include "tasks/images/training/packed_data.hpp"

namespace brood::digits {
namespace {

Job job_for(const TrainRequest& request) {
  const Json& options = request.options;
  const fs::path named_after = request.out.empty() ? request.genome_file : request.out;
  Job job;
  job.seed = request.seed;
  job.threads = request.threads;
  job.grain = options.value("grain", job.grain);
  job.checkpoint = options.value("checkpoint", named_after.filename().string() + ".checkpoint");
  job.checkpoint_seconds = options.value("checkpoint_seconds", job.checkpoint_seconds);
  job.logs = true;
  require_folder_of(job.checkpoint, "--checkpoint");
  return job;
}

/// A checkpoint can only go on with the split that it began with.
ProblemKind kind_for(const Job& job, const TrainRequest& request) {
  ProblemKind kind = problem_kind();
  if (!fs::exists(job.checkpoint)) return kind;
  const Json settings = resolve(kind.settings, request.settings);
  if (is_checkpoint_for(job, load_pictures_as_released(settings, request.data).training)) {
    log::info("{} goes on with the split of version 0.2", job.checkpoint);
    kind.load_data = [](const Json& given, const fs::path& folder, const fs::path&) {
      return load_pictures_as_released(given, folder);
    };
  }
  return kind;
}

}  // namespace

Findings train_perceptron(const Json& genome, const TrainRequest& request) {
  if (request.start) throw Misuse("--from is for convolutional networks, and not for a perceptron");
  Job job = job_for(request);
  const fs::path timeline = request.options.value("timeline", "");
  if (!timeline.empty() && timeline.extension() != ".svg")
    throw Misuse("--timeline must name a .svg file");
  require_folder_of(timeline, "--timeline");
  auto network = images::read_genome<Perceptron>(genome, request.genome_file);
  network.epochs = request.epochs.value_or(network.epochs);
  network.batch_size = request.batch_size.value_or(network.batch_size);
  job.genome = network.to_json();

  const images::PackedData data(kind_for(job, request), image_kind(), request);
  const datasets::ImageSet validation = data.split(Split::validation);
  const std::int64_t macs = macs_of(network.widths(validation.shape, validation.classes.size()));
  if (macs > max_weights) {
    throw Misuse("{} has {} weights, over the limit of {}", request.genome_file.string(), macs,
                 max_weights);
  }

  job.data = data.training_file();
  const Trained trained = launch(job, {.ranks = request.options.value("ranks", 1),
                                       .hosts = request.options.value("hosts", "")});
  if (trained.has_diverged()) {
    fs::remove(job.checkpoint);
    throw Error("the loss is no longer a finite number; lower the genome's learning_rate");
  }
  Json result{{"samples_per_second", trained.samples_per_second},
              {"epochs", network.epochs},
              {"curves", trained.curves},
              {"validation", {{"accuracy", trained.curves.at("quality").back()}}}};
  for (const Usage& usage : trained.usages) result["ranks"].push_back(usage.summary());
  Findings findings =
      data.finish(model_of(network, trained.weights, validation.shape, validation.classes),
                  network.layers(validation.shape, validation.classes.size()), std::move(result));
  if (!timeline.empty()) write_file(timeline, timeline_svg(trained.usages));
  fs::remove(job.checkpoint);
  findings.text += '\n' + usage_table(trained.usages);
  return findings;
}

}  // namespace brood::digits
