// Search algorithms ask and tell. They see no HTTP, SQL or clock, and their state can be saved.
#pragma once

#include <functional>

#include "tasks/roles.hpp"

namespace brood::producer {

using IndividualId = std::int64_t;  // From 1, in the order of asking.
using PopulationId = std::int64_t;

struct Candidate {
  Genome genome;
  std::string origin;  // How it was made, in one word.
  std::optional<PopulationId> population = {};
  std::vector<IndividualId> parents = {};  // At most two.
  std::string role = {};
  std::optional<double> latency_ms = {};  // Once the study has had it timed.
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
  /// Candidates come back in any order. A failed one has no fitness.
  virtual void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                    Random& random) = 0;

  /// May refer to individuals that it was told of, whose genomes `restore` can look up.
  virtual Json save() const { return nullptr; }
  virtual void restore(const Json& /*state*/,
                       const std::function<Genome(IndividualId)>& /*genome_of*/) {}

  virtual std::vector<Population> populations() const { return {}; }
  /// Changes the given settings of a population that exists, or adds one if there is no `id`.
  virtual PopulationId set_population(std::optional<PopulationId> id, const Json& settings);
  virtual void remove_population(PopulationId /*id*/) {}
  /// Has these evaluated for a population before it breeds any.
  virtual void introduce(PopulationId /*id*/, const std::vector<Genome>& /*genomes*/) {}
};

struct AlgorithmKind {
  std::string name;
  std::string help;
  Declaration settings = {};
  /// Empty if it has no populations.
  Declaration (*population_settings)(const Roles&) = [](const Roles&) { return Declaration(); };
  std::unique_ptr<Algorithm> (*make)(const Json& settings, const Roles& roles);
};

/// The first is the default.
const std::vector<AlgorithmKind>& algorithm_kinds();

AlgorithmKind sliding_kind();
AlgorithmKind random_search_kind();

}  // namespace brood::producer
