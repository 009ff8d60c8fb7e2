// A generation of neurons, and how it came about: a start, and the fitness of every team since.
// That is far shorter than the teams, or even the pools, so it is what travels and is stored.
// Producer, workers and readers of a study all breed from it, so its rules are a stored format.
#pragma once

#include <functional>

#include "tasks/contract/coevolution/neuron_pool.hpp"
#include "tasks/contract/coevolution/wiring.hpp"

namespace brood::control {

constexpr std::size_t max_pool_size = 2000;
constexpr std::size_t max_teams_per_neuron = 100;

/// Gives the bytes that have a hash.
using ReadBlob = std::function<std::string(const std::string& hash)>;

class Pedigree {
 public:
  struct Start {
    bool operator==(const Start&) const = default;

    std::size_t neurons = 0;  // Of each pool.
    std::size_t trials = 0;   // The teams that each neuron is in, by the name of that setting.
    bool ranks_by_best = false;
    bool blends = false;
    std::vector<int> hidden = {};
    /// Of each pool. There is one for each place in a team, or one for all.
    std::vector<std::size_t> neuron_sizes = {};
    std::int64_t first_ticket = 0;  // Teams are numbered on, through all generations.
    std::uint64_t seed = 0;
    std::string pools = {};  // The hash of their blob. Without one, they are drawn around `models`.
    std::vector<Weights> models = {};
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Start, neurons, trials, ranks_by_best, blends, hidden,
                                   neuron_sizes, first_ticket, seed, pools, models)
  };

  /// From those weights of all pools, or else from `start.models`.
  explicit Pedigree(Start start, const Weights& pools = {});
  /// Brings `known` to the generation of `ticket`, or to the last, in the pedigree of that text. It
  /// starts anew unless `known` is on the way there.
  static Pedigree& follow(std::optional<Pedigree>& known, const Json& text, std::int64_t ticket,
                          const ReadBlob& read_blob);

  const Start& start() const { return start_; }
  std::string text() const;
  /// What `start().pools` names.
  const std::string& blob() const { return blob_; }

  // Of this generation.
  std::int64_t first_ticket() const { return first_ticket_; }
  std::size_t team_count() const;
  Team team(std::int64_t ticket) const;

  /// Of each pool, from each team's fitness. That of a failed one is NaN.
  std::vector<Ranking> rank(const std::vector<double>& fitness) const;
  /// Goes on to the next generation, and gives the rankings of this one.
  std::vector<Ranking> breed(const std::vector<double>& fitness);
  /// Makes this generation the start, if the text has grown long.
  void shorten();

 private:
  void deal();
  std::size_t pool_for(std::size_t place) const { return pools_.size() == 1 ? 0 : place; }
  std::size_t dealt(std::size_t index, std::size_t place) const;

  Start start_;
  std::string blob_;
  std::vector<std::string> fitness_;  // Of each generation before this one, packed.
  std::int64_t first_ticket_;         // Of this one.
  std::size_t places_;
  Random random_;
  std::vector<NeuronPool> pools_;
  /// For each pool all its neurons, shuffled anew for each of their teams.
  std::vector<std::vector<std::uint16_t>> orders_;
};

}  // namespace brood::control
