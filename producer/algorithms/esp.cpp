// Gomez and Miikkulainen's Enforced SubPopulations: each neuron of a network comes from a pool of
// its own. With several agents, as Yong has it, each has its own pools and all share the fitness.
#include <algorithm>

#include "producer/algorithms/coevolution.hpp"

namespace brood::producer {
namespace {

constexpr int bursts_before_resizing = 2;

using control::Weights;
using Network = std::vector<Weights>;

Genome genome_from(const std::vector<Network>& networks) {
  control::Team team;
  for (const Network& network : networks) {
    team.hidden.push_back(static_cast<int>(network.size()));
    for (const Weights& neuron : network)
      team.weights.insert(team.weights.end(), neuron.begin(), neuron.end());
  }
  return team.to_genome();
}

class Esp : public Coevolution {
 public:
  Esp(const Json& settings, const Problem& problem, bool for_teams)
      : Coevolution("esp", settings, problem, for_teams), patience_(settings.at("patience")) {
    require_room_for(static_cast<std::size_t>(wiring_.agents) * wiring_.hidden);
  }

  std::size_t breadth() const override {
    return now_.lesions.empty() ? Coevolution::breadth() : now_.lesions.size();
  }

  Json save() const override {
    Json state = Coevolution::save();
    state["esp"] = now_;
    return state;
  }

  void restore(const Json& state, const Lookup& stored) override {
    state.at("esp").get_to(now_);
    Coevolution::restore(state, stored);
  }

 private:
  /// A probe: the champion without one of its neurons.
  struct Lesion {
    std::size_t agent = 0;
    int neuron = 0;
    bool harmless = false;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Lesion, agent, neuron, harmless)
  };

  struct Progress {
    std::vector<int> hidden;  // How many of the pools, in their order, each agent has.
    PopulationId last_pool = 0;
    std::vector<Network> champion;  // Empty until a team of the present sizes succeeds.
    IndividualId champion_id = 0;
    double champion_fitness = 0;
    double record = 0;  // Under new seeds, the best fitness of any champion of the present sizes.
    int stale_rounds = 0;
    int fruitless_bursts = 0;
    std::vector<Lesion> lesions;  // If there are any, they are this generation's candidates.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Progress, hidden, last_pool, champion, champion_id,
                                                champion_fitness, record, stale_rounds,
                                                fruitless_bursts, lesions)
  };

  void create_pools() override {
    now_.hidden.assign(wiring_.agents, wiring_.hidden);
    for (int i = 0; i < wiring_.agents * wiring_.hidden; ++i)
      ranked_.push_back({.id = ++now_.last_pool});
  }

  std::string name_of(std::size_t pool) const override {
    std::size_t agent = 0;
    while (std::cmp_greater_equal(pool, now_.hidden.at(agent))) pool -= now_.hidden[agent++];
    const std::string owner = wiring_.agents > 1 ? fmt::format("agent {}, ", agent + 1) : "";
    return fmt::format("{}neuron {}", owner, pool + 1);
  }

  const std::vector<int>& hidden() const override { return now_.hidden; }

  Candidate candidate_for(std::size_t index) const override {
    if (now_.lesions.empty()) return Coevolution::candidate_for(index);
    std::vector<Network> team = now_.champion;
    remove_neuron(team[now_.lesions[index].agent], now_.lesions[index].neuron);
    return {.genome = genome_from(team), .origin = Origin::lesion, .parents = {now_.champion_id}};
  }

  void end_generation(const Generation& generation, Random& random) override {
    if (!now_.lesions.empty()) {
      for (auto fitness = generation.fitness.begin(); Lesion& lesion : now_.lesions)
        lesion.harmless = *fitness++ >= now_.champion_fitness;
      return resize(random);
    }
    note_champion(generation);
    if (++now_.stale_rounds < patience_ || now_.champion.empty()) return breed(generation);
    note_rankings(pedigree()->rank(generation.fitness), generation);
    now_.stale_rounds = 0;
    if (now_.fruitless_bursts++ < bursts_before_resizing) return burst(random);
    plan_lesions();
    if (now_.lesions.empty()) resize(random);
  }

  void note_champion(const Generation& generation) {
    const auto best = std::ranges::max_element(generation.fitness, {}, [](double fitness) {
      return std::isnan(fitness) ? -HUGE_VAL : fitness;
    });
    const bool is_record = now_.champion.empty() ||
                           *best > (generation.had_new_seeds ? now_.record : now_.champion_fitness);
    // An earlier champion may only have had easier seeds, so each generation then has its own.
    if (std::isnan(*best) || (!is_record && !generation.had_new_seeds)) return;
    const std::ptrdiff_t index = best - generation.fitness.begin();
    const control::Team team = pedigree()->team(generation.first_ticket + index);
    now_.champion.clear();
    for (auto weight = team.weights.begin(); const int neurons : team.hidden) {
      const auto size = static_cast<std::ptrdiff_t>(wiring_.neuron_size(neurons));
      for (Weights& neuron : now_.champion.emplace_back(neurons)) {
        neuron.assign(weight, weight + size);
        weight += size;
      }
    }
    now_.champion_id = generation.first_id + index;
    now_.champion_fitness = *best;
    if (!is_record) return;
    now_.record = *best;
    now_.stale_rounds = -1;  // This one is about to be counted.
    now_.fruitless_bursts = 0;
  }

  void burst(Random& random) {
    std::vector<Weights> models;
    for (const Network& network : now_.champion)
      models.insert(models.end(), network.begin(), network.end());
    refill(std::move(models), random);
  }

  void plan_lesions() {
    for (std::size_t agent = 0; agent < now_.hidden.size(); ++agent) {
      if (now_.hidden[agent] == wiring_.fewest_neurons()) continue;
      for (int neuron = wiring_.recurrent ? wiring_.outputs : 0; neuron < now_.hidden[agent];
           ++neuron)
        now_.lesions.push_back({.agent = agent, .neuron = neuron});
    }
  }

  /// Each agent drops a neuron that the champion can do without, or else gets a new one.
  void resize(Random& random) {
    auto first = ranked_.begin();
    for (std::size_t agent = 0; agent < now_.hidden.size(); first += now_.hidden[agent++]) {
      Network& network = now_.champion[agent];
      int& neurons = now_.hidden[agent];
      const auto needless = std::ranges::find_if(now_.lesions, [&](const Lesion& lesion) {
        return lesion.agent == agent && lesion.harmless;
      });
      if (needless != now_.lesions.end()) {
        remove_neuron(network, needless->neuron);
        first = ranked_.erase(first + needless->neuron) - needless->neuron;
        --neurons;
      } else if (neurons < control::max_hidden) {
        first = ranked_.insert(first + neurons, {.id = ++now_.last_pool}) - neurons;
        ++neurons;
      }
      for (Weights& neuron : network) neuron.resize(wiring_.neuron_size(neurons));
      network.resize(neurons);  // A new one has no model.
    }
    burst(random);
    now_.lesions.clear();
    now_.champion.clear();
  }

  void remove_neuron(Network& network, int neuron) const {
    network.erase(network.begin() + neuron);
    if (!wiring_.recurrent) return;
    for (Weights& other : network) other.erase(other.begin() + wiring_.inputs() + neuron);
  }

  int patience_;
  Progress now_;
};

template <bool for_teams>
AlgorithmKind esp_named(const char* name, const char* help) {
  Declaration settings = Coevolution::settings(40, 1);
  settings.push_back(Setting::integer("patience", 10, 1, 1e6,
                                      "Generations without a better network before a burst."));
  return {.name = name,
          .help = help,
          .settings = settings,
          .make = make_algorithm<Esp, for_teams>,
          .origins = {assembled_origin(), {Origin::lesion, "One neuron fewer", "than"}},
          .view = "neurons",
          .asks_ahead = true};
}

}  // namespace

AlgorithmKind esp_kind() {
  return esp_named<false>("esp", "Evolves a subpopulation for each neuron, and their number.");
}

AlgorithmKind multi_agent_esp_kind() {
  return esp_named<true>("multi_agent_esp", "An ESP for each agent of a team, with one reward.");
}

}  // namespace brood::producer
