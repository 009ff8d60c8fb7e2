// One network that trains on in rounds: its weights, its widths, its schedule and its validations.
#pragma once

#include "nn/rounds/shared_weights.hpp"
#include "producer/search/narrowing.hpp"
#include "producer/search/replicas.hpp"
#include "producer/search/teacher.hpp"
#include "producer/store/start_weights.hpp"

namespace brood::producer {

/// One replica's part in a round.
struct Round {
  std::string key;
  std::string role;
  Genome genome;
  std::string checkpoint;
  nn::RoundPlan plan;
  std::optional<std::string> taught_data = {};  // As in `Candidate`.
};

class Training {
 public:
  /// Both throw `Error` if a file is missing or damaged.
  Training(Contender first, const ConvolutionalProblem& problem, StartWeights files,
           std::uint64_t seed);
  static Training restore(const Json& state, const Roles& roles, const StartWeights& files);
  Json save() const { return state_; }
  std::array<std::string, 4> needed_files() const {
    return {state_.model, state_.shared_weights, state_.checkpoint,
            state_.teacher.data().value_or("")};
  }

  const LearningCurve& curve() const { return state_.curve; }
  const Contender& first() const { return state_.first; }
  Replicas& replicas() { return replicas_; }
  const Replicas& replicas() const { return replicas_; }
  /// Its rounds or validations fail on every worker, or the weights diverge.
  bool keeps_failing() const { return state_.failures >= 3; }
  /// It has learned something that no individual of the study holds yet.
  bool has_unsaved_work() const;

  /// It follows a `Narrowing`, and its fitness so far says little of where it will end.
  bool is_narrowing() const { return state_.is_narrowing; }

  /// With `is_last`, the study has only one evaluation left for this network. The learning rate
  /// then falls to 0 in a last stretch of rounds, and the one validation comes after those.
  void expect_last_validation(bool is_last);

  /// Empty if another replica is of no use at this moment.
  std::optional<Round> ask_round(const Remaining& remaining, Time now);
  /// `learned` is empty for a round that failed.
  void end_round(const std::string& key, std::optional<Learned> learned, Time now);
  /// Merges the round if it is over, and gives the samples that it has added.
  std::int64_t merge(const Remaining& remaining, Time now);

  /// Widens or narrows the network if that is due. The rounds that are out are then lost, so call
  /// it after a merge or while none is out. True if the network has changed.
  bool change_widths(const Remaining& remaining);

  /// A cheaper network that goes on from the weights so far, if one is due.
  std::optional<Candidate> ask_child(const Remaining& remaining);
  /// A candidate that holds the weights so far, if it is time to validate them.
  std::optional<Candidate> ask_validation(const Remaining& remaining, Time now);
  bool has_asked_for(const Candidate& validation) const;
  /// Gives the outcome the whole training's curves.
  void tell_validation(IndividualId id, const Candidate& validation, Outcome& outcome);

 private:
  struct State {
    Contender first;
    Genome own_genome;
    Genome genome = {};      // With the widths that it has at present.
    std::string model = {};  // The hash of a model with those widths.
    std::uint64_t seed = 0;
    LearningCurve curve;
    std::string shared_weights = {};  // These two are hashes of files.
    std::string checkpoint = {};
    std::int64_t rounds = 0;
    int failures = 0;                    // In a row.
    std::int64_t validated_samples = 0;  // At the last validation that was asked for.
    bool is_validating = false;
    double validation_seconds = 0;
    double summed_loss = 0;  // Over the samples since the last validation.
    double validated_loss = 0;
    // The samples between which the rate falls for a last validation. Both are 0 before that.
    std::int64_t closing_from = 0;
    std::int64_t closing_to = 0;
    Narrowing narrowing = {};
    bool is_narrowing = false;
    bool has_validated_widest = false;
    std::int64_t narrowed_samples = 0;      // When it last got its own widths back.
    std::vector<double> due_children = {};  // Their shares of the network's own MACs.
    Teacher teacher = {};
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(State, first, own_genome, genome, model, narrowing, is_narrowing,
                                   has_validated_widest, narrowed_samples, due_children, seed,
                                   curve, shared_weights, checkpoint, rounds, failures,
                                   validated_samples, is_validating, validation_seconds,
                                   summed_loss, validated_loss, closing_from, closing_to, teacher)
  };

  Training(State state, const ConvolutionalProblem& problem, StartWeights files,
           nn::SharedWeights weights);
  void store_weights();
  nn::Model model_so_far() const;
  void set_widening(double widening);
  double planned_widening(const Remaining& remaining) const;
  bool is_validation_due(const Remaining& remaining, Time now) const;
  /// Until the last validation must begin.
  double seconds_for_rounds(const Remaining& remaining) const;
  bool is_at_end(const Remaining& remaining) const;
  Seconds round_length(const Remaining& remaining) const;
  /// The share of the genome's learning rate after so many more seconds and samples.
  double rate_after(double seconds, double samples, const Remaining& remaining) const;
  double samples_per_second(const Remaining& remaining) const;
  double expected_length(const Remaining& remaining) const;

  State state_;
  const ConvolutionalProblem* problem_;
  StartWeights files_;
  nn::SharedWeights weights_;
  Replicas replicas_;
  Time validation_overdue_ = after(Clock::now(), Seconds(3));
};

}  // namespace brood::producer
