// Search algorithms ask and tell. They see no HTTP, SQL or clock, and their state can be saved.
#pragma once

#include <functional>

#include "producer/store/records.hpp"

namespace brood::producer {

/// What a saved state may refer to.
struct Lookup {
  std::function<Genome(IndividualId)> genome = {};
  std::function<std::string(const std::string& hash)> blob = {};
};

/// A study calls its algorithm from one thread at a time, in this order:
///
/// 1. On a resume `restore`, and then `observe` for the stored trials.
/// 2. `breadth`, and then `ask` for each candidate of a batch, whenever a slot is free.
/// 3. `observe` and then `tell` for each candidate that comes back. Steps 2 and 3 alternate freely.
/// 4. `populations` and `save` at every commit, which may come between any two of those calls.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  /// Empty for "not yet".
  virtual std::optional<Candidate> ask(Random& random) = 0;
  /// Candidates come back in any order. A failed one has no fitness. A genome that was evaluated
  /// before may come back at once, with the id that it had then.
  virtual void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                    Random& random) = 0;
  /// Shows an outcome in full, even of a trial that the algorithm never asked for. An id that comes
  /// again is a correction. Only called if `AlgorithmKind::observes`.
  virtual void observe(IndividualId /*id*/, const Genome& /*genome*/, const Outcome& /*outcome*/) {}

  /// How many candidates should be out at once, such as a generation. 0 leaves that to the study.
  virtual std::size_t breadth() const { return 0; }
  virtual std::vector<Population> populations() const { return {}; }

  // For a `Contest`.
  /// Whether it never lets a fitness stand against one of a later `Candidate::heat`.
  virtual bool takes_new_seeds() const { return false; }
  /// The genome that it draws its candidates around, if there is one.
  virtual std::optional<Genome> centre() const { return std::nullopt; }

  virtual Json save() const { return nullptr; }
  virtual void restore(const Json& /*state*/, const Lookup& /*stored*/) {}
};

/// An algorithm whose populations may be changed from outside, between any two calls.
class SteerableAlgorithm : public Algorithm {
 public:
  /// Changes the given settings of a population that exists, or adds one if there is no `id`.
  virtual PopulationId set_population(std::optional<PopulationId> id, const Json& settings) = 0;
  virtual void remove_population(PopulationId id) = 0;
  /// Has these genomes evaluated for a population before the population breeds any.
  virtual void introduce(PopulationId id, const std::vector<Genome>& genomes) = 0;
  /// A member has been trained further, and takes the place of the individual `before` if it is
  /// fitter.
  virtual void replace_member(IndividualId before, IndividualId id, const Candidate& candidate,
                              double fitness, Random& random) = 0;
};

/// An origin as the dashboard tells it: "A mutated clone" "of" #7.
struct OriginStory {
  Origin origin;
  std::string story;
  std::string to_parents = "of";
};

inline OriginStory random_origin() { return {Origin::random, "Drawn at random"}; }

struct AlgorithmKind {
  std::string name;
  std::string help;
  Declaration settings = {};
  /// Empty unless the algorithm is a `SteerableAlgorithm`.
  Declaration (*population_settings)(const Roles&) = [](const Roles&) { return Declaration(); };
  std::unique_ptr<Algorithm> (*make)(const Json& settings, const Roles& roles);
  std::vector<OriginStory> origins = {};
  /// What the dashboard shows above the populations: a file of web/src/views/populations/.
  std::optional<std::string> view = {};
  /// Its candidates lose little by waiting for a slot, so spare ones may be queued.
  bool asks_ahead = false;
  /// Its saved state refers to the genomes of individuals, so the study must store them all.
  bool looks_up_genomes = false;
  bool observes = false;
  /// The genomes that it takes, for a form that must offer algorithms before any data is loaded.
  enum class Takes { any, vectors, decisions, its_own };
  Takes takes = Takes::its_own;
};

/// For an algorithm that searches one problem, and knows no roles.
template <class Kind, auto... options>
std::unique_ptr<Algorithm> make_algorithm(const Json& settings, const Roles& roles) {
  if (roles.several())
    throw Misuse("this algorithm searches for one role at a time; sliding and random take several");
  return std::make_unique<Kind>(settings, *roles.main().problem, options...);
}

template <class Kind>
std::unique_ptr<Algorithm> make_for_all_roles(const Json& settings, const Roles& roles) {
  return std::make_unique<Kind>(settings, roles);
}

/// `genome` says what kind of genome the algorithm needs.
[[noreturn]] void refuse_problem(std::string_view algorithm, std::string_view genome);

/// For an algorithm that needs a problem of one family.
template <class Family>
const Family& problem_as(const Problem& problem, std::string_view algorithm,
                         std::string_view genome) {
  const auto* member = problem.as<Family>();
  if (member == nullptr) refuse_problem(algorithm, genome);
  return *member;
}

const std::vector<AlgorithmKind>& algorithm_kinds();
const AlgorithmKind& algorithm_kind_of(const Definition& definition);
/// The study's algorithm, with the defaults of settings that are newer than the study.
Choice algorithm_of(const Definition& definition);

AlgorithmKind sliding_kind();
AlgorithmKind random_search_kind();
AlgorithmKind es_kind();
AlgorithmKind steady_state_es_kind();
AlgorithmKind vopaes_kind();
AlgorithmKind cma_es_kind();
AlgorithmKind bayesian_kind();
AlgorithmKind particle_swarm_kind();
AlgorithmKind tree_search_kind();
AlgorithmKind sane_kind();
AlgorithmKind esp_kind();
AlgorithmKind multi_agent_esp_kind();
AlgorithmKind examm_kind();

}  // namespace brood::producer
