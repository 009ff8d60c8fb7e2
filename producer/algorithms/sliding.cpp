// The sliding-window genetic algorithm of DiTEF, the HULKs' distributed task execution framework.
// It has no generations: each outcome joins its population, and the worst members leave.
#include <algorithm>
#include <map>

#include "producer/algorithms/algorithm.hpp"
#include "producer/algorithms/memory.hpp"

namespace brood::producer {
namespace {

constexpr std::size_t max_populations = 100;

Declaration breeding_settings() {
  return {
      Setting::integer("min_members", 15, 1, 10'000, "Below this size, every child is random."),
      Setting::integer("max_members", 25, 1, 10'000, "Above this size, the worst members leave."),
      Setting::integer("max_mutations", 10, 1, 10'000,
                       "A clone or a crossover gets from 1 to this many mutations."),
      Setting::real("random_weight", 0.25, 0, 1000, "How often a child is drawn afresh."),
      Setting::real("clone_weight", 0.25, 0, 1000,
                    "How often a child is a mutated copy of a member."),
      Setting::real("crossover_weight", 0.5, 0, 1000,
                    "How often a child is a mutated mix of two members."),
      Setting::real("migration_weight", 0.005, 0, 1000,
                    "How often a child is a copy of another population's member.")};
}

Declaration breeding_settings_with(Setting first) {
  Declaration all = breeding_settings();
  all.insert(all.begin(), std::move(first));
  return all;
}

Declaration population_settings(const Roles& roles) {
  Declaration all = breeding_settings_with(
      Setting::text("name", "population", 1, 100, "What the dashboard calls it."));
  if (roles.several()) {
    std::vector<std::string> names;
    for (const Roles::Entry& role : roles.all()) names.push_back(role.name);
    all.insert(all.begin() + 1, Setting::choice("role", names, "What its members do."));
  }
  return all;
}

struct Member {
  IndividualId id;
  double fitness;
  Genome genome;
};

struct Window {
  enum Way { random, clone, crossover, migration };

  void configure(const Json& given, const Roles& roles) {
    Json values = resolve(population_settings(roles), given);
    if (!settings.is_null() && values.value("role", "") != role)
      throw SettingError("role", "cannot change; add another population");
    const std::array<double, 4> new_weights{values["random_weight"], values["clone_weight"],
                                            values["crossover_weight"], values["migration_weight"]};
    if (values["min_members"] > values["max_members"]) {
      throw SettingError("min_members", fmt::format("must not be above max_members, which is {}",
                                                    to_text(values["max_members"])));
    }
    if (std::ranges::max(new_weights) == 0)
      throw SettingError("random_weight", "must be above 0 if all other weights are 0");
    role = values.value("role", "");
    weights = new_weights;
    min_members = values["min_members"];
    max_members = values["max_members"];
    max_mutations = values["max_mutations"];
    settings = std::move(values);
    while (members.size() > max_members) members.pop_back();
  }

  Json settings;
  std::string role;
  std::array<double, 4> weights{};
  std::size_t min_members = 0;
  std::size_t max_members = 0;
  int max_mutations = 0;
  std::vector<Member> members;  // The best first.
  std::vector<Genome> introduced;
};

class Sliding : public SteerableAlgorithm {
 public:
  Sliding(Json settings, const Roles& roles) : roles_(roles), defaults_(std::move(settings)) {
    const int count = defaults_.at("populations");
    defaults_.erase("populations");
    for (const Roles::Entry& role : roles.all()) {
      genome_bytes_ = std::max(genome_bytes_, bytes_of_genome(*role.problem));
    }
    require_fits_in_memory("max_members", defaults_.at("max_members"),
                           count * roles.all().size() * genome_bytes_);
    for (const Roles::Entry& role : roles.all()) {
      for (int i = 0; i < count; ++i)
        add(roles.several()
                ? Json{{"role", role.name}, {"name", fmt::format("{} {}", role.name, i + 1)}}
                : Json::object());
    }
  }

  std::optional<Candidate> ask(Random& random) override {
    if (windows_.empty()) return std::nullopt;
    auto turn = windows_.upper_bound(last_asked_);
    if (turn == windows_.end()) turn = windows_.begin();
    last_asked_ = turn->first;
    Window& window = turn->second;
    Candidate child;
    if (window.introduced.empty()) {
      child = breed(window, random);
    } else {
      child = {.genome = std::move(window.introduced.back()), .origin = Origin::import};
      window.introduced.pop_back();
    }
    child.population = turn->first;
    child.role = window.role;
    return child;
  }

  void tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
            Random& random) override {
    const auto found = windows_.find(candidate.population.value_or(0));
    if (!fitness || found == windows_.end()) return;
    Window& window = found->second;
    auto& members = window.members;
    if (std::ranges::count(members, id, &Member::id) > 0) return;
    // Among equals the newer stays longer, so that a population can drift across a plateau.
    members.insert(
        std::ranges::lower_bound(members, *fitness, std::greater(), &Member::fitness),
        {.id = id, .fitness = *fitness, .genome = std::move(candidate.genome).take_tree()});
    if (members.size() <= window.max_members) return;
    members.pop_back();
    while (members.size() > window.min_members && random.chance(0.5)) members.pop_back();
  }

  void replace_member(IndividualId before, IndividualId id, const Candidate& candidate,
                      double fitness, Random& random) override {
    const auto found = windows_.find(candidate.population.value_or(0));
    if (found == windows_.end()) return;
    std::erase_if(found->second.members, [&](const Member& member) {
      return member.id == before && member.fitness < fitness;
    });
    tell(id, candidate, fitness, random);
  }

  Json save() const override {
    Json state{
        {"last_added", last_added_}, {"last_asked", last_asked_}, {"populations", Json::array()}};
    for (const auto& [id, window] : windows_) {
      Json members = Json::array();
      for (const Member& member : window.members) members.push_back({member.id, member.fitness});
      state["populations"].push_back({{"id", id},
                                      {"settings", window.settings},
                                      {"members", std::move(members)},
                                      {"introduced", window.introduced}});
    }
    return state;
  }

  void restore(const Json& state, const Lookup& stored) override {
    last_added_ = state.at("last_added");
    last_asked_ = state.at("last_asked");
    windows_.clear();
    for (const Json& saved : state.at("populations")) {
      Window& window = windows_[saved.at("id")];
      window.configure(saved.at("settings"), roles_);
      saved.at("introduced").get_to(window.introduced);
      for (const Json& member : saved.at("members")) {
        window.members.push_back(
            {.id = member.at(0), .fitness = member.at(1), .genome = stored.genome(member.at(0))});
      }
    }
  }

  std::vector<Population> populations() const override {
    std::vector<Population> all;
    for (const auto& [id, window] : windows_) {
      all.push_back({.id = id, .settings = window.settings, .members = {}});
      for (const Member& member : window.members)
        all.back().members.push_back({.id = member.id, .fitness = member.fitness});
    }
    return all;
  }

  PopulationId set_population(std::optional<PopulationId> id, const Json& settings) override {
    if (!id) return add(settings);
    Json values = windows_.at(*id).settings;
    values.update(settings);
    require_room(values, *id);
    windows_.at(*id).configure(values, roles_);
    return *id;
  }

  void remove_population(PopulationId id) override { windows_.erase(id); }

  void introduce(PopulationId id, const std::vector<Genome>& genomes) override {
    std::ranges::reverse_copy(genomes, std::back_inserter(windows_.at(id).introduced));
  }

 private:
  PopulationId add(const Json& settings) {
    if (windows_.size() == max_populations)
      throw Misuse("a study has at most {} populations", max_populations);
    Json values = defaults_;
    values["name"] = fmt::format("population {}", last_added_ + 1);
    values.update(settings);
    require_room(values, last_added_ + 1);
    Window window;
    window.configure(values, roles_);
    windows_[++last_added_] = std::move(window);
    return last_added_;
  }

  /// For the population `id` with these settings, beside all others.
  void require_room(const Json& settings, PopulationId id) const {
    std::size_t others = 0;
    for (const auto& [other, window] : windows_) others += other == id ? 0 : window.max_members;
    const std::size_t members = resolve(population_settings(roles_), settings).at("max_members");
    require_fits_in_memory("max_members", members, genome_bytes_, others * genome_bytes_);
  }

  Candidate breed(const Window& window, Random& random) const {
    std::vector<const Window*> others;
    for (const auto& [id, other] : windows_) {
      if (&other != &window && other.role == window.role && !other.members.empty())
        others.push_back(&other);
    }
    const Problem& problem = *roles_.at(window.role).problem;
    const auto& members = window.members;
    auto weights = window.weights;
    if (others.empty()) weights[Window::migration] = 0;
    if (members.size() < 2) weights[Window::crossover] = 0;
    const bool can_breed = members.size() >= window.min_members && std::ranges::max(weights) > 0;
    const auto mutated = [&](Genome genome) {
      return problem.mutate(std::move(genome), random.between(1, window.max_mutations), random);
    };

    switch (can_breed ? random.weighted(weights) : std::size_t{Window::random}) {
      case Window::clone: {
        const Member& parent = random.pick(members);
        return {.genome = mutated(parent.genome), .origin = Origin::clone, .parents = {parent.id}};
      }
      case Window::crossover: {
        const std::size_t place = random.below(members.size());
        const Member& first = members[place];
        const Member& second =
            members[(place + 1 + random.below(members.size() - 1)) % members.size()];
        return {.genome = mutated(problem.cross(first.genome, second.genome, random)),
                .origin = Origin::crossover,
                .parents = {first.id, second.id}};
      }
      case Window::migration: {
        const Member& migrant = random.pick(random.pick(others)->members);
        return {.genome = migrant.genome, .origin = Origin::migration, .parents = {migrant.id}};
      }
      default:
        return {.genome = problem.random(random), .origin = Origin::random};
    }
  }

  const Roles& roles_;
  Json defaults_;
  std::size_t genome_bytes_ = 0;
  std::map<PopulationId, Window> windows_;
  PopulationId last_added_ = 0;
  PopulationId last_asked_ = 0;
};

}  // namespace

AlgorithmKind sliding_kind() {
  return {.name = "sliding",
          .help = "DiTEF's genetic algorithm, which never waits for a generation.",
          .settings = breeding_settings_with(
              Setting::integer("populations", 1, 1, max_populations,
                               "How many populations it starts with, for each role.")),
          .population_settings = population_settings,
          .make = make_for_all_roles<Sliding>,
          .origins = {random_origin(),
                      {Origin::clone, "A mutated clone"},
                      {Origin::crossover, "A mutated crossover"},
                      {Origin::migration, "A migrant: a copy"},
                      {Origin::import, "Taken from DiTEF"}},
          .looks_up_genomes = true,
          .takes = AlgorithmKind::Takes::any};
}

}  // namespace brood::producer
