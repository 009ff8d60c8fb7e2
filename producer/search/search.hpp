// Decides what a study evaluates next. That is the algorithm's choice, but hand-made genomes and
// those of an earlier study come before random ones, the best train on in rounds, children
// start from their parents' weights, and no genome is trained twice.
#pragma once

#include <deque>

#include "producer/search/repeats.hpp"
#include "producer/search/successive_halving.hpp"
#include "producer/search/trainings.hpp"
#include "producer/search/tuner.hpp"
#include "producer/store/reader.hpp"
#include "producer/store/start_weights.hpp"
#include "tasks/contract/families/convolutional.hpp"

namespace brood::producer {

/// What a new study begins with.
struct Beginning {
  /// If there are any, they replace the algorithm's own.
  std::vector<FirstPopulation> populations = {};
  /// From an earlier study. They take the places of their roles' hand-made genomes.
  std::vector<Candidate> inherited = {};
};

class Search {
 public:
  /// `folder` is where checkpoints are kept.
  Search(const Definition& definition, const Roles& roles, const StudyFolder& folder = {});

  void start(const Beginning& beginning);
  /// Takes up a stored study. What its file now says differently applies to every population, and
  /// the rest stays as it was steered.
  void resume(StudyReader& reader);
  /// What `resume` needs beside the individuals and the algorithm's state.
  Json save() const;

  /// `id` is the one that the candidate will have.
  std::optional<Candidate> ask(IndividualId id, const Remaining& remaining);
  void tell(IndividualId id, Candidate candidate, const Outcome& outcome);

  /// A user's trials that are still to be run will come next. Those that were run are given back,
  /// for the study to store and to tell.
  std::vector<std::pair<Candidate, Outcome>> take_trials(std::vector<GivenTrial> given);
  /// The next `ask` gives these parameters, even if they have been tried.
  void try_next(const Json& parameters);
  /// Corrects the outcome of a tunable problem's trial.
  void observe(IndividualId id, const Genome& genome, const Outcome& outcome);
  /// The last `ask` found that every genome has been asked for.
  bool is_exhausted() const { return is_exhausted_; }

  /// The fitness above which a later training may start from an individual. Empty if none will.
  std::optional<double> weights_above(const std::string& role) const;
  /// Forgets the weights that nothing will start from, and gives the hashes of the others.
  std::set<std::string> needed_weights();

  /// The ways in which a search makes candidates itself.
  static std::vector<OriginStory> origins(const Problem& problem);
  bool trains_models() const { return trains_models_; }
  /// False if the study may store large genomes only while they are the best so far.
  bool needs_every_genome() const { return needs_every_genome_; }
  Trainings& trainings() { return trainings_; }
  const Trainings& trainings() const { return trainings_; }
  const AlgorithmKind& algorithm_kind() const { return algorithm_kind_; }
  /// Throws `Misuse` if the algorithm cannot be steered.
  SteerableAlgorithm& steerable_algorithm();
  const Algorithm& algorithm() const { return *algorithm_; }

 private:
  void apply_changed_settings(const Json& before);
  void note_result(IndividualId id, const Candidate& candidate, const Outcome& outcome);
  std::optional<Candidate> ask_longer_training(const Remaining& remaining, Random& random);
  std::optional<Candidate> ask_tuner(IndividualId id, const Remaining& remaining, Random& random);
  std::optional<Candidate> ask_new(IndividualId id, Random& random);
  std::optional<Candidate> ask_algorithm(Random& random);
  std::optional<std::string> weights_of_parent(const Candidate& candidate) const;

  const Definition& definition_;
  const Roles& roles_;
  const AlgorithmKind& algorithm_kind_;
  std::unique_ptr<Algorithm> algorithm_;
  bool trains_models_;
  bool needs_every_genome_;
  std::map<std::string, SuccessiveHalving> halvings_;  // By role, if the problem trains models.
  std::vector<Candidate> untried_;                     // Hand-made or inherited.
  Trainings trainings_;
  std::optional<Tuner> tuner_;
  std::optional<Candidate> next_trial_;
  bool avoids_repeats_;
  Repeats repeats_;
  bool is_exhausted_ = false;
  std::map<IndividualId, std::string> weights_;
};

/// Throws `Misuse` unless the study's problem is tunable.
const TunableProblem& tunable_problem_of(const Definition& definition, const Roles& roles);

}  // namespace brood::producer
