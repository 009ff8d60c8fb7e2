// Search algorithms ask and tell. They see no HTTP, SQL or clock, and their state can be saved.
#pragma once

#include <functional>

#include "tasks/contract/roles.hpp"

namespace brood::control {
class Pedigree;
}

namespace brood::producer {

using IndividualId = std::int64_t;  // From 1, in the order of asking.
using PopulationId = std::int64_t;

struct Candidate {
  /// It is the trial with its ticket in the algorithm's `pedigree`.
  bool is_assembled() const { return genome.is_null() && genome_text.empty(); }

  Genome genome;       // Null if it is assembled, or the algorithm `works_on_text`.
  std::string origin;  // How it was made, in one word.
  std::optional<PopulationId> population = {};
  std::vector<IndividualId> parents = {};  // At most two.
  std::string role = {};
  std::optional<double> latency_ms = {};  // Once the study has had it timed.
  std::int64_t ticket = 0;                // By which the algorithm knows it again, if it must.
  std::string start = {};                 // The blob of the weights that it starts from, if any.
  std::string genome_text = {};           // The study makes it once, as that is dear.
};

/// What a saved state may refer to.
struct Lookup {
  std::function<Genome(IndividualId)> genome = {};
  std::function<std::string(const std::string& hash)> blob = {};  // That of a pedigree.
};

/// A population as others may see it.
struct Population {
  struct Member {
    IndividualId id = 0;
    double fitness = 0;
  };

  PopulationId id = 0;
  Json settings;                // Has a `name`.
  std::vector<Member> members;  // The best first.
};

class Algorithm {
 public:
  virtual ~Algorithm() = default;

  /// Empty for "not yet".
  virtual std::optional<Candidate> ask(Random& random) = 0;
  /// Candidates come back in any order. A failed one has no fitness. One that was evaluated before
  /// may come back at once, with the id that it had then.
  virtual void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                    Random& random) = 0;

  /// One that `observes` is also shown every outcome in full, even of trials that it never asked
  /// for. An id that comes again is a correction. On a resume it is shown them anew.
  virtual bool observes() const { return false; }
  virtual void observe(IndividualId /*id*/, const Genome& /*genome*/, const Outcome& /*outcome*/) {}
  /// A longer training of its parent, whose place it may take.
  virtual void succeed(IndividualId /*id*/, const Candidate& /*candidate*/, double /*fitness*/,
                       Random& /*random*/) {}

  /// How many candidates should be out at once, such as a generation. 0 leaves it to the study.
  virtual std::size_t breadth() const { return 0; }
  /// Whether its candidates lose little by waiting for a slot, so that none need idle.
  virtual bool asks_ahead() const { return false; }

  /// It only passes genomes on, so it gives and takes them as `genome_text`.
  virtual bool works_on_text() const { return false; }
  /// That of the assembled candidates that are out. Their tickets run on with their ids.
  virtual const control::Pedigree* pedigree() const { return nullptr; }
  /// Of a candidate that is out, in whichever form it came.
  Genome genome_of(const Candidate& candidate) const;

  /// Whether its state refers to individuals that it was told of, for `restore` to look up.
  virtual bool looks_up_genomes() const { return false; }
  virtual Json save() const { return nullptr; }
  virtual void restore(const Json& /*state*/, const Lookup& /*stored*/) {}

  virtual std::vector<Population> populations() const { return {}; }
  /// Changes the given settings of a population that exists, or adds one if there is no `id`.
  virtual PopulationId set_population(std::optional<PopulationId> id, const Json& settings);
  virtual void remove_population(PopulationId id);
  /// Has these evaluated for a population before it breeds any.
  virtual void introduce(PopulationId /*id*/, const std::vector<Genome>& /*genomes*/) {}
};

/// A way in which candidates are made, as the dashboard tells it: "A mutated clone" "of" #7.
struct Origin {
  std::string name;
  std::string story;
  std::string to_parents = "of";
};

inline Origin random_origin() { return {"random", "Drawn at random"}; }

struct AlgorithmKind {
  std::string name;
  std::string help;
  Declaration settings = {};
  /// Empty if it has no populations that users may change.
  Declaration (*population_settings)(const Roles&) = [](const Roles&) { return Declaration(); };
  std::unique_ptr<Algorithm> (*make)(const Json& settings, const Roles& roles);
  std::vector<Origin> origins = {};
  /// What the dashboard shows above its populations: a file of web/src/views/populations/.
  std::optional<std::string> view = {};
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

/// For an algorithm that needs more than a `Problem`; `genome` says what.
template <class Kind>
const Kind& problem_as(const Problem& problem, std::string_view algorithm,
                       std::string_view genome) {
  if (const auto* offered = problem.as<Kind>()) return *offered;
  throw Misuse(
      "{} needs a problem whose genome is {}, and this one's is not; sliding and random "
      "take any",
      algorithm, genome);
}

const std::vector<AlgorithmKind>& algorithm_kinds();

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
