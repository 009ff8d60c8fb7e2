#include "producer/search/search.hpp"

#include <ranges>

#include <cfloat>

namespace brood::producer {
namespace {

/// A tight limit may leave no genome that is new.
constexpr int tries_for_new_genome = 20;

}  // namespace

Search::Search(const Definition& definition, const Roles& roles, const StudyFolder& folder)
    : definition_(definition),
      roles_(roles),
      algorithm_kind_(algorithm_kind_of(definition)),
      algorithm_(algorithm_kind_.make(definition.algorithm.settings, roles)),
      trains_models_(roles.main().problem->as<TrainedProblem>() != nullptr),
      needs_every_genome_(algorithm_kind_.looks_up_genomes ||
                          !definition.problem_kind().has_large_genomes),
      trainings_(roles, StartWeights(folder.weights()), definition.seed),
      avoids_repeats_(trains_models_) {
  if (const auto* tunable = roles.main().problem->as<TunableProblem>()) {
    tuner_.emplace(*tunable);
    avoids_repeats_ = tunable->is_deterministic();
  }
  for (const Roles::Entry& role : roles.all()) {
    if (const auto* trained = role.problem->as<TrainedProblem>())
      halvings_.try_emplace(role.name, *trained);
  }
}

void Search::start(const Beginning& beginning) {
  untried_ = beginning.inherited;
  for (const Roles::Entry& role : roles_.all()) {
    const auto* hand_made = role.problem->as<ConvolutionalProblem>();
    if (hand_made == nullptr || std::ranges::count(untried_, role.name, &Candidate::role) > 0)
      continue;
    for (const Genome& genome : hand_made->first_genomes())
      untried_.push_back({.genome = genome, .origin = Origin::hand_made, .role = role.name});
  }
  if (beginning.populations.empty()) return;
  SteerableAlgorithm& algorithm = steerable_algorithm();
  for (const Population& own : algorithm.populations()) algorithm.remove_population(own.id);
  for (const FirstPopulation& population : beginning.populations) {
    const PopulationId id = algorithm.set_population(std::nullopt, population.settings);
    const auto genomes = std::views::values(population.genomes);
    algorithm.introduce(id, std::vector<Genome>(genomes.begin(), genomes.end()));
  }
}

void Search::resume(StudyReader& reader) {
  algorithm_->restore(
      reader.algorithm_state(),
      {.genome = [&](IndividualId id) { return reader.genome(id).value_or(Genome()); },
       .blob = std::bind_front(&StudyReader::pools, &reader)});
  apply_changed_settings(reader.definition().algorithm.settings);
  const Json state = reader.search_state();
  state.value("untried", Json::array()).get_to(untried_);
  repeats_.restore(state.value("repeats", Json::array()));
  if (tuner_) tuner_->restore(state.value("tuner", Json::object()));
  if (tuner_ && (tuner_->problem().is_noisy() || algorithm_kind_.observes))
    reader.visit_latest_and_fittest(Trials::latest, Trials::fittest,
                                    std::bind_front(&Search::observe, this));
  if (!avoids_repeats_ && halvings_.empty()) return;

  reader.replay(std::bind_front(&Search::note_result, this));
  for (const Batch& batch : reader.open_batches()) {
    for (IndividualId id = batch.first_id; const Candidate& candidate : batch.candidates) {
      repeats_.note_asked(id++, candidate);
      if (candidate.origin == Origin::longer && !candidate.is_trained)
        halvings_.at(candidate.role).note_promoted(candidate);
    }
  }
  // A child can do without weights that were lost.
  const StartWeights files(reader.folder().weights());
  std::erase_if(weights_, [&](const auto& one) { return !files.has(one.second); });
  if (state.contains("trainings")) return trainings_.restore(state["trainings"]);
  // A study before format 5 had no rounds, so any of its individuals may become the leader.
  reader.replay([&](IndividualId id, const Candidate& candidate, const Outcome& outcome) {
    if (weights_.contains(id)) trainings_.consider(Contender::of(id, candidate, outcome));
  });
}

Json Search::save() const {
  Json state{{"untried", untried_}, {"repeats", repeats_.save()}};
  if (tuner_) state["tuner"] = tuner_->save();
  if (trains_models_) state["trainings"] = trainings_.save();
  return state;
}

SteerableAlgorithm& Search::steerable_algorithm() {
  if (auto* steerable = dynamic_cast<SteerableAlgorithm*>(algorithm_.get())) return *steerable;
  throw Misuse("this study's algorithm has no populations that can be changed");
}

std::vector<std::pair<Candidate, Outcome>> Search::take_trials(std::vector<GivenTrial> given) {
  std::vector<std::pair<Candidate, Outcome>> were_run;
  if (!tuner_) return were_run;
  for (GivenTrial& trial : tuner_->take(std::move(given))) {
    were_run.emplace_back(Candidate{.genome = std::move(trial.genome), .origin = Origin::earlier},
                          trial.outcome.value_or(Outcome{}));
  }
  return were_run;
}

void Search::try_next(const Json& parameters) {
  next_trial_ = {.genome = tunable_problem_of(definition_, roles_).completed(parameters),
                 .origin = Origin::given};
}

void Search::apply_changed_settings(const Json& before) {
  Json changes = Json::object();
  for (const Setting& setting : algorithm_kind_.population_settings(roles_)) {
    const Json now = definition_.algorithm.settings.value(setting.name, Json());
    if (before.value(setting.name, now) != now) changes[setting.name] = now;
  }
  if (changes.empty()) return;
  for (const Population& population : algorithm_->populations())
    steerable_algorithm().set_population(population.id, changes);
}

std::optional<Candidate> Search::ask(IndividualId id, const Remaining& remaining) {
  if (next_trial_) {
    repeats_.note_asked(id, *next_trial_);
    return std::exchange(next_trial_, std::nullopt);
  }
  Random random = definition_.random_for(id, Draw::breeding);
  if (trainings_.is_in_use()) {
    const Time now = Clock::now();
    if (auto candidate = trainings_.ask_of_leaders(remaining, now)) return candidate;
    if (auto finalist = trainings_.ask_finalist(remaining, !untried_.empty())) return finalist;
    if (!trainings_.grant_new_candidate(remaining, now)) return std::nullopt;
  } else if (auto candidate = ask_longer_training(remaining, random)) {
    return candidate;
  }
  if (auto candidate = ask_tuner(id, remaining, random)) return candidate;
  return avoids_repeats_ ? ask_new(id, random) : ask_algorithm(random);
}

std::optional<Candidate> Search::ask_tuner(IndividualId id, const Remaining& remaining,
                                           Random& random) {
  while (tuner_) {
    auto candidate = tuner_->ask(remaining, random);
    if (!candidate || !avoids_repeats_ || repeats_.note_asked(id, *candidate)) return candidate;
  }
  return std::nullopt;
}

std::optional<Candidate> Search::ask_new(IndividualId id, Random& random) {
  if (is_exhausted_) return std::nullopt;
  for (int tries = 0;; ++tries) {
    auto candidate = ask_algorithm(random);
    if (!candidate || repeats_.note_asked(id, *candidate)) return candidate;
    const bool is_meant_again =
        candidate->origin == Origin::migration || candidate->origin == Origin::hand_made;
    if (!tuner_ && (is_meant_again || tries == tries_for_new_genome)) return candidate;
    repeats_.answer(std::move(*candidate), *algorithm_, random);
    if (!tuner_ || tries < tries_for_new_genome * (algorithm_kind_.observes ? 1 : 10)) continue;
    candidate = tuner_->any_new(std::bind_front(&Repeats::note_asked, &repeats_, id), random);
    is_exhausted_ = !candidate;
    return candidate;
  }
}

/// The roles get the first turn equally often.
std::optional<Candidate> Search::ask_longer_training(const Remaining& remaining, Random& random) {
  if (halvings_.empty()) return std::nullopt;
  const auto& roles = roles_.all();
  const std::size_t first = random.below(roles.size());
  for (std::size_t turn = 0; turn < roles.size(); ++turn) {
    const std::string& role = roles[(first + turn) % roles.size()].name;
    if (auto candidate = halvings_.at(role).promote(remaining)) return candidate;
  }
  return std::nullopt;
}

/// An untried genome takes the place of a random one, so any algorithm that draws some gets them.
std::optional<Candidate> Search::ask_algorithm(Random& random) {
  auto candidate = algorithm_->ask(random);
  if (!candidate) return std::nullopt;
  const auto untried = std::ranges::find(untried_, candidate->role, &Candidate::role);
  if (candidate->origin == Origin::random && untried != untried_.end()) {
    untried->population = candidate->population;
    candidate = std::move(*untried);
    untried_.erase(untried);
  } else if (const auto* heir = roles_.at(candidate->role).problem->as<ConvolutionalProblem>()) {
    candidate->genome = heir->with_first_training(candidate->genome.tree());
    candidate->start = weights_of_parent(*candidate);
  }
  return candidate;
}

std::optional<std::string> Search::weights_of_parent(const Candidate& candidate) const {
  const auto found =
      candidate.parents.empty() ? weights_.end() : weights_.find(candidate.parents[0]);
  return found == weights_.end() ? std::nullopt : std::optional(found->second);
}

/// A longer training compares with first ones only if their children can go on from it.
void Search::tell(IndividualId id, Candidate candidate, const Outcome& outcome) {
  Random random = definition_.random_for(id, Draw::selection);
  note_result(id, candidate, outcome);
  if (!candidate.is_trained && candidate.origin != Origin::narrowed && outcome.fitness &&
      !outcome.weights.empty() && roles_.main().problem->as<ConvolutionalProblem>() != nullptr)
    trainings_.consider(Contender::of(id, candidate, outcome));
  if (tuner_) observe(id, candidate.genome.tree(), outcome);
  if (candidate.origin == Origin::longer ||
      (trains_models_ && candidate.origin == Origin::confirming)) {
    auto* steerable = dynamic_cast<SteerableAlgorithm*>(algorithm_.get());
    if (steerable != nullptr && outcome.fitness && !outcome.weights.empty())
      steerable->replace_member(candidate.parents.at(0), id, candidate, *outcome.fitness, random);
  } else if (candidate.origin != Origin::narrowed && !Tuner::has_made(candidate)) {
    algorithm_->tell(id, std::move(candidate), outcome.fitness, random);
  }
  repeats_.answer_waiting(*algorithm_, random);
}

void Search::observe(IndividualId id, const Genome& genome, const Outcome& outcome) {
  if (tuner_) tuner_->observe(id, genome, outcome);
  if (algorithm_kind_.observes) algorithm_->observe(id, genome, outcome);
}

void Search::note_result(IndividualId id, const Candidate& candidate, const Outcome& outcome) {
  if (avoids_repeats_) repeats_.note_result(id, candidate, outcome.fitness);
  if (!halvings_.empty() && !candidate.is_trained)
    halvings_.at(candidate.role).tell(id, candidate, outcome);
  if (!outcome.weights.empty()) weights_[id] = outcome.weights;
}

std::optional<double> Search::weights_above(const std::string& role) const {
  if (roles_.at(role).problem->as<ConvolutionalProblem>() == nullptr) return std::nullopt;
  double least = trainings_.least_contending(role).value_or(-DBL_MAX);
  for (const Population& population : algorithm_->populations()) {
    if (population.settings.value("role", "") != role) continue;
    least =
        std::min(least, population.members.empty() ? -DBL_MAX : population.members.back().fitness);
  }
  return least;
}

std::set<std::string> Search::needed_weights() {
  std::set<std::string> hashes = trainings_.needed_files();
  for (const Candidate& candidate : untried_) hashes.insert(candidate.start.value_or(""));
  if (weights_.empty()) return hashes;
  std::set<IndividualId> needed;
  for (const Population& population : algorithm_->populations()) {
    for (const Population::Member& member : population.members) needed.insert(member.id);
  }
  std::erase_if(weights_, [&](const auto& one) { return !needed.contains(one.first); });
  for (const auto& [id, hash] : weights_) hashes.insert(hash);
  return hashes;
}

std::vector<OriginStory> Search::origins(const Problem& problem) {
  if (problem.as<TunableProblem>() != nullptr) return Tuner::origins();
  std::vector<OriginStory> all{{Origin::inherited, "Taken from an earlier study"}};
  if (problem.as<TrainedProblem>() != nullptr) all.push_back({Origin::longer, "A longer training"});
  const auto* networks = problem.as<ConvolutionalProblem>();
  if (networks == nullptr) return all;
  all.push_back({Origin::confirming, "A finalist: a longer training"});
  all.push_back({Origin::narrowed, "A cheaper child"});
  if (!networks->first_genomes().empty())
    all.push_back({Origin::hand_made, "One of the first, hand-made genomes"});
  return all;
}

const TunableProblem& tunable_problem_of(const Definition& definition, const Roles& roles) {
  if (const auto* tunable = roles.main().problem->as<TunableProblem>()) return *tunable;
  throw Misuse("only parameters of your own have trials, and this study's problem is {}",
               definition.problem.name);
}

}  // namespace brood::producer
