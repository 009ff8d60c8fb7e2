// What a problem may offer to the search, beyond breeding.
#pragma once

#include <functional>

#include <array>

#include "tasks/contract/problem.hpp"

namespace brood {

/// Its best networks are trained again for longer.
class Prolongable {
 public:
  virtual ~Prolongable() = default;
  /// The same network with a training `factor` times as long, if a longer one is likely to pay.
  virtual std::optional<Genome> prolong(const Genome& genome, double factor) const = 0;
};

/// A training can start from the weights of another, whose outcome then names them.
class InheritsWeights {
 public:
  virtual ~InheritsWeights() = default;

  /// With a first training, however long those of its parents were.
  virtual Genome with_first_training(const Genome& genome) const = 0;
  /// What to make of a genome of another study, within this one's limits. The likeliest come first.
  virtual std::vector<Genome> adopt(const Genome& foreign) const = 0;
};

/// It has hand-made genomes, which a new study tries before any that its algorithm makes.
class HasFirstGenomes {
 public:
  virtual ~HasFirstGenomes() = default;
  /// The same at every call, and within the problem's limits.
  virtual std::vector<Genome> first_genomes() const = 0;
};

/// A study can start from genomes that were bred elsewhere.
class ImportsGenomes {
 public:
  virtual ~ImportsGenomes() = default;
  /// Empty if it is beyond the limits. Throws `Misuse` if it is no genome.
  virtual std::optional<Genome> admit(const Json& foreign) const = 0;
};

/// Evaluating changes a genome, and the outcome's takes the candidate's place.
class RewritesGenomes {
 public:
  virtual ~RewritesGenomes() = default;
  /// Throws if the genome of a successful outcome is unfit to breed from.
  virtual void check_rewritten(std::string_view genome_text) const = 0;
};

/// Candidates are timed by a task of this type before they are trained.
struct Timing {
  std::string type;
  double limit_ms = 0;
};

class Timed {
 public:
  virtual ~Timed() = default;
  /// Empty if the settings limit no time.
  virtual std::optional<Timing> timing() const = 0;
  virtual Json timing_payload(const Genome& genome) const = 0;
  /// A network like it at about `factor` times the cost, unless none is cheaper.
  virtual std::optional<Genome> shrink(const Genome& genome, double factor) const = 0;
};

inline std::optional<Timing> timing_of(const Problem& problem) {
  const auto* timed = problem.as<Timed>();
  return timed != nullptr ? timed->timing() : std::nullopt;
}

struct WorkerNeeds {
  int cores = 1;  // For one evaluation.
  /// The first version of brood whose workers evaluate these genomes as they are meant.
  std::array<int, 3> version = {};
  /// These have their defaults and stay out of payloads, as older workers would refuse them.
  std::vector<std::string> unsent_settings = {};
};

/// Not every worker can evaluate it.
class HasWorkerNeeds {
 public:
  virtual ~HasWorkerNeeds() = default;
  virtual WorkerNeeds worker_needs() const = 0;
};

inline WorkerNeeds worker_needs_of(const Problem& problem) {
  const auto* needing = problem.as<HasWorkerNeeds>();
  return needing != nullptr ? needing->worker_needs() : WorkerNeeds();
}

/// Its genomes can be built by one decision after another, as a search of a tree needs.
class HasDecisions {
 public:
  /// Gives one of so many options.
  using Choose = std::function<std::size_t(std::size_t options)>;

  virtual ~HasDecisions() = default;

  /// The weightiest come first, and the options of each depend on those before it alone.
  virtual Genome decide(const Choose& choose, Random& random) const = 0;
};

/// A user's own program gives the fitness. It gets one candidate to a task.
class RunsProgram {
 public:
  virtual ~RunsProgram() = default;
  virtual std::string task_type() const = 0;
  virtual Outcome outcome_of(std::string_view result) const = 0;
};

}  // namespace brood
