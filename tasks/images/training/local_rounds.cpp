#include "tasks/images/training/local_rounds.hpp"

#include <future>

#include "common/bundle.hpp"
#include "common/log.hpp"
#include "common/time.hpp"
#include "nn/rounds/shared_weights.hpp"

namespace brood::images {
namespace {

constexpr BundleKind local_training_kind{.name = "training in rounds", .format = 1};
constexpr Seconds between_saves{5};
/// Threads merge in no time, so their rounds are shorter than those of a study.
constexpr double longest_round_seconds = 1;

/// What a checkpoint's file holds beside the weights.
struct Counts {
  std::int64_t rounds = 0;
  double samples = 0;
  double seconds = 0;  // Of the rounds, without validations.
  double validated_samples = 0;
  Json curves = {{"samples", Json::array()}, {"loss", Json::array()}, {"quality", Json::array()}};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Counts, rounds, samples, seconds, validated_samples, curves)
};

class LocalTraining {
 public:
  LocalTraining(const ImageGenome& genome, const ImageSet& images, const Training& training,
                const LocalRounds& rounds)
      : rounds_(rounds),
        seed_(training.seed),
        replicas_(make_replicas(genome, images, training, rounds.replicas)),
        weights_(replicas_.front().first_parameters()),
        epoch_(replicas_.front().epoch_size()),
        usual_samples_(epoch_ * genome.epochs) {
    if (!fs::exists(rounds.checkpoint)) return;
    try {
      const std::string file = read_file(rounds.checkpoint);
      std::string_view bytes = file;
      local_training_kind.open(bytes).get_to(counts_);
      weights_ = nn::SharedWeights::unpack(bytes);
    } catch (const std::exception& error) {
      throw Error("{} is damaged: {}; remove it to start afresh", rounds.checkpoint.string(),
                  error.what());
    }
    log::info("going on from {}, after {:.0f} samples", rounds.checkpoint.string(),
              counts_.samples);
  }

  bool is_finished() const { return share_left(0, 0) < 1e-6; }

  void run_round() {
    const Time start = Clock::now();
    nn::RoundPlan plan = next_plan();
    std::vector<std::future<TrainedRound>> running;
    for (RoundTrainer& replica : replicas_) {
      plan.seed = Random(seed_, 1000 * counts_.rounds + std::ssize(running)).next();
      // The first runs on this thread, whose settings for libtorch it needs.
      running.push_back(std::async(running.empty() ? std::launch::deferred : std::launch::async,
                                   &RoundTrainer::run, &replica, std::cref(weights_.checkpoint()),
                                   plan));
    }
    std::vector<nn::Checkpoint> changes;
    double samples = 0;
    double loss = 0;
    for (auto& round : running) {
      TrainedRound trained = round.get();
      samples += static_cast<double>(trained.samples);
      loss += trained.loss * static_cast<double>(trained.samples);
      changes.push_back(std::move(trained.change));
    }
    weights_.merge(changes, plan.last_rate);
    ++counts_.rounds;
    counts_.samples += samples;
    counts_.seconds += since(start).count();
    counts_.curves["samples"].push_back(counts_.samples);
    counts_.curves["loss"].push_back(loss / samples);
    counts_.curves["quality"].push_back(nullptr);
  }

  /// Each time that the samples have doubled.
  bool is_validation_due() const {
    return counts_.samples >= std::max(usual_samples_, 2 * counts_.validated_samples);
  }

  Trained validate(const ImageSet& images) {
    Trained trained = replicas_.front().validate(weights_.average(), images);
    trained.samples = std::llround(counts_.samples);
    trained.samples_per_second = counts_.samples / counts_.seconds;
    counts_.validated_samples = counts_.samples;
    counts_.curves["quality"].back() = trained.quality;
    trained.curves = counts_.curves;
    trained.model.description["samples"] = samples_of(trained.model) + trained.samples;
    last_quality_ = trained.quality;
    return trained;
  }

  void save() const {
    write_file(rounds_.checkpoint, local_training_kind.start(counts_) + weights_.pack());
  }

  std::string progress_line() const {
    return fmt::format("epoch {:.1f}{}, {:.0f} samples: loss {:.5f}{}", counts_.samples / epoch_,
                       rounds_.epochs ? fmt::format(" of {}", *rounds_.epochs) : "",
                       counts_.samples, counts_.curves["loss"].back().get<double>(),
                       last_quality_ ? fmt::format(", validation {:.4f} at {:.0f} samples",
                                                   *last_quality_, counts_.validated_samples)
                                     : "");
  }

 private:
  static std::vector<RoundTrainer> make_replicas(const ImageGenome& genome, const ImageSet& images,
                                                 const Training& training, int count) {
    std::vector<RoundTrainer> replicas;
    replicas.reserve(count);
    for (int i = 0; i < count; ++i) replicas.emplace_back(genome, images, training);
    return replicas;
  }

  double all_samples() const { return rounds_.epochs ? epoch_ * *rounds_.epochs : HUGE_VAL; }

  /// Of the budget, after so many more seconds and samples.
  double share_left(double seconds, double samples) const {
    return std::min(1 - (counts_.seconds + seconds) / rounds_.seconds.value_or(HUGE_VAL),
                    1 - (counts_.samples + samples) / all_samples());
  }

  nn::RoundPlan next_plan() const {
    const auto replicas = static_cast<double>(replicas_.size());
    nn::RoundPlan plan{.first_rate = nn::rate_with_left(share_left(0, 0)), .length = all_samples()};
    // A round is an epoch for each replica, unless the training would then have too few merges.
    const double whole = replicas > 1 ? std::min(epoch_, all_samples() / replicas / 32) : epoch_;
    const double each = std::ceil(std::min(whole, (all_samples() - counts_.samples) / replicas));
    if (rounds_.epochs) plan.samples = std::llround(each);
    if (rounds_.seconds) {
      plan.seconds = std::min(
          {longest_round_seconds, *rounds_.seconds / 32, *rounds_.seconds - counts_.seconds});
      const double expected = counts_.rounds > 0
                                  ? counts_.samples * *rounds_.seconds / counts_.seconds
                                  : usual_samples_;
      plan.length = std::min(plan.length, expected);
    }
    plan.last_rate = nn::rate_with_left(
        share_left(plan.seconds.value_or(0), plan.samples ? each * replicas : 0));
    return plan;
  }

  const LocalRounds& rounds_;
  std::uint64_t seed_;
  std::vector<RoundTrainer> replicas_;
  nn::SharedWeights weights_;
  double epoch_;          // In samples.
  double usual_samples_;  // Of the genome's own epochs.
  Counts counts_;
  std::optional<double> last_quality_;
};

}  // namespace

Trained train_in_rounds(const ImageGenome& genome, const ImageSet& train,
                        const ImageSet& validation, const Training& training,
                        const LocalRounds& rounds) {
  const Time start = Clock::now();
  LocalTraining local(genome, train, training, rounds);
  const double start_seconds = since(start).count();
  for (Time last_save = Clock::now(), last_line = {}; !local.is_finished();) {
    local.run_round();
    if (local.is_finished() || training.stop.stop_requested()) break;
    if (local.is_validation_due()) local.validate(validation);
    if (since(last_line) > Seconds(1)) {
      log::info("{}", local.progress_line());
      last_line = Clock::now();
    }
    if (since(last_save) > between_saves) {
      local.save();
      last_save = Clock::now();
    }
  }
  if (!local.is_finished()) {
    local.save();
    log::info("stopped; the same command goes on from {}", rounds.checkpoint.string());
  }
  Trained trained = local.validate(validation);
  log::info("{}", local.progress_line());
  trained.start_seconds = start_seconds;
  if (local.is_finished()) fs::remove(rounds.checkpoint);
  return trained;
}

}  // namespace brood::images
