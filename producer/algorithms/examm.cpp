// EXAMM's islands (Ororbia, ElSaid and Desell, 2019). As in Karns and Desell, 2021, it only chooses
// the parents, and a worker breeds the child.
#include <algorithm>

#include "producer/algorithms/algorithm.hpp"
#include "producer/algorithms/memory.hpp"
#include "tasks/contract/families/graph.hpp"

namespace brood::producer {
namespace {

class Examm : public Algorithm {
 public:
  Examm(const Json& settings, const Problem& problem)
      : problem_(problem_as<GraphProblem>(problem, "examm", "a graph")),
        capacity_(settings.at("members")),
        repopulate_every_(settings.at("repopulate_every")),
        crossover_(settings.at("crossover")),
        island_crossover_(settings.at("island_crossover")),
        part_price_(settings.at("part_price")),
        breeds_here_(settings.at("breed_on") == "producer"),
        islands_(settings.at("islands").get<std::size_t>()) {
    if (const auto fit = problem_.fitted_graph(); fit && settings.at("fitted_island") == true)
      fit_ = Member{.genome = *fit};
    if (crossover_ + island_crossover_ > 1)
      throw SettingError("crossover", "and island_crossover must add up to at most 1");
    require_fits_in_memory("members", capacity_, islands_.size() * bytes_of_genome(problem));
  }

  std::optional<Candidate> ask(Random& random) override {
    const std::size_t home = asked_++ % islands_.size();
    auto [origin, parents, mutations] = plan_for(home, random);
    std::ranges::sort(parents, std::greater(), &Member::merit);
    Candidate candidate{.genome = {}, .origin = origin, .population = home + 1, .ticket = asked_};
    // `asked_` is saved with every genome that a class has reached, so no resume gives one out
    // again.
    BreedingPlan plan{.parents = {}, .mutations = mutations, .residue = asked_};
    std::vector<std::string_view> texts;
    for (const Member* parent : parents) {
      if (parent->id != 0) candidate.parents.push_back(parent->id);
      texts.emplace_back(parent->genome.text());
      if (breeds_here_) plan.parents.push_back(parent->genome.tree());
    }
    if (breeds_here_) {
      candidate.genome = problem_.breed(std::move(plan).to_json(), random);
    } else {
      candidate.genome = LazyGenome::from_text(plan.text_with(texts));
    }
    return candidate;
  }

  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness, Random&) override {
    if (fitness) {
      Island& island = islands_.at(candidate.population.value_or(1) - 1);
      Member child = member_of(id, *fitness, std::move(candidate.genome));
      // A child from before its island was emptied would bring the old stock back.
      if (candidate.ticket > island.emptied_at || child.merit > best_island().merit()) {
        auto& members = island.members;
        const auto place =
            std::ranges::upper_bound(members, child.merit, std::greater(), &Member::merit);
        members.insert(place, std::move(child));
        if (members.size() > capacity_) members.pop_back();
      }
    }
    if (++told_ == repopulate_every_) {
      told_ = 0;
      empty_worst_island();
    }
  }

  std::size_t breadth() const override { return islands_.size() * capacity_; }
  Json save() const override {
    Json state{{"asked", asked_}, {"told", told_}};
    for (const Island& island : islands_) {
      Json members = Json::array();
      for (const Member& member : island.members) members.push_back({member.id, member.fitness});
      state["islands"].push_back({{"emptied_at", island.emptied_at}, {"members", members}});
    }
    return state;
  }
  void restore(const Json& state, const Lookup& stored) override {
    asked_ = state.at("asked");
    told_ = state.at("told");
    islands_.clear();
    for (const Json& saved : state.at("islands")) {
      Island& island = islands_.emplace_back(Island{.emptied_at = saved.at("emptied_at")});
      for (const Json& member : saved.at("members")) {
        island.members.push_back(
            member_of(member.at(0), member.at(1), stored.genome(member.at(0))));
      }
    }
  }

  std::vector<Population> populations() const override {
    std::vector<Population> all;
    for (const Island& island : islands_) {
      const PopulationId id = std::ssize(all) + 1;
      all.push_back(
          {.id = id, .settings = {{"name", fmt::format("island {}", id)}}, .members = {}});
      for (const Member& member : island.members)
        all.back().members.push_back({member.id, member.fitness});
      std::ranges::stable_sort(all.back().members, std::greater(), &Population::Member::fitness);
    }
    return all;
  }

 private:
  struct Member {
    IndividualId id = 0;
    double fitness = 0;
    double merit = 0;   // Its fitness, less the price of its parts.
    LazyGenome genome;  // Stays text unless the producer breeds.
  };
  struct Island {
    double merit() const { return members.empty() ? -HUGE_VAL : members.front().merit; }

    std::int64_t emptied_at = 0;       // The last ticket before that.
    std::vector<Member> members = {};  // The best first.
  };
  struct Plan {
    Origin origin;
    std::vector<const Member*> parents;
    int mutations;
  };

  Member member_of(IndividualId id, double fitness, LazyGenome genome) const {
    const double price =
        std::abs(fitness) * part_price_ * static_cast<double>(problem_.parts_of(genome.text()));
    return {.id = id,
            .fitness = fitness,
            .merit = fitness - price,

            .genome = std::move(genome)};
  }

  Plan plan_for(std::size_t home, Random& random) const {
    const auto& members = islands_[home].members;
    if (members.size() < capacity_) {
      if (islands_[home].emptied_at > 0)
        return {Origin::repopulation, {&best_island().members.front()}, 2};
      if (fit_ && home == 0) return {Origin::fitted, {&*fit_}, asked_ == 1 ? 0 : 1};
      return {Origin::random, {}, 1};
    }
    const std::size_t first = random.below(members.size());
    const auto other_than = [&](std::size_t one, std::size_t count) {
      return (one + 1 + random.below(count - 1)) % count;
    };
    const double draw = random.uniform();
    if (draw < crossover_)
      return {
          Origin::within_island, {&members[first], &members[other_than(first, members.size())]}, 0};
    if (draw < crossover_ + island_crossover_ && islands_.size() > 1) {
      const Island& other = islands_[other_than(home, islands_.size())];
      if (!other.members.empty() && !is_fitted(other))
        return {Origin::across_islands, {&members[first], &other.members.front()}, 0};
    }
    return {Origin::clone, {&members[first]}, 1};
  }

  /// That island takes from the others, but gives them nothing and is never emptied. With its head
  /// start it would displace them all, and then find little that the fit has not.
  bool is_fitted(const Island& island) const { return fit_ && &island == islands_.data(); }

  const Island& best_island() const {
    return *std::ranges::max_element(islands_, {}, [&](const Island& island) {
      return is_fitted(island) ? -HUGE_VAL : island.merit();
    });
  }

  /// Of those that are full, so that each has had its chance.
  void empty_worst_island() {
    const Island* best = &best_island();
    Island* worst = nullptr;
    for (Island& island : islands_) {
      if (&island != best && !is_fitted(island) && island.members.size() == capacity_ &&
          (worst == nullptr || island.merit() < worst->merit()))
        worst = &island;
    }
    if (worst != nullptr) *worst = {.emptied_at = asked_};
  }

  const GraphProblem& problem_;
  std::size_t capacity_;
  std::int64_t repopulate_every_;
  double crossover_;
  double island_crossover_;
  double part_price_;
  bool breeds_here_;
  std::vector<Island> islands_;
  std::optional<Member> fit_;  // What the first island starts from. It has no id.
  std::int64_t asked_ = 0;
  std::int64_t told_ = 0;  // Since the last repopulation.
};

}  // namespace

AlgorithmKind examm_kind() {
  return {
      .name = "examm",
      .help = "Grows recurrent graphs on islands. Children inherit their parents' weights.",
      .settings =
          {Setting::integer("islands", 10, 1, 1000, "They take turns."),
           Setting::integer("members", 10, 2, 1000, "Of each island."),
           Setting::real("crossover", 0.2, 0, 1,
                         "The share of children with two parents from their island."),
           Setting::real("island_crossover", 0.1, 0, 1,
                         "The share whose second parent is another island's best."),
           Setting::integer("repopulate_every", 500, 0, 1e9,
                            "Evaluations until the worst island is refilled with "
                            "mutants of the best graph; 0 never does."),
           Setting::real(
               "part_price", 0.001, 0, 1,
               "The share of its fitness that a node or an edge must gain to stay on an island."),
           Setting::flag("fitted_island", true,
                         "Whether the first island starts from a linear fit."),
           Setting::choice("breed_on", {"workers", "producer"},
                           "Where mutation and crossover run.")},
      .make = make_algorithm<Examm>,
      .origins = {random_origin(),
                  {Origin::fitted, "Grown from the linear fit"},
                  {Origin::clone, "A mutated clone"},
                  {Origin::within_island, "A crossover"},
                  {Origin::across_islands, "A crossover between islands,"},
                  {Origin::repopulation, "Bred for an emptied island", "from"}},
      .view = "islands",
      .asks_ahead = true,
      .looks_up_genomes = true};
}

}  // namespace brood::producer
