#include "producer/algorithms/coevolution.hpp"

#include "producer/algorithms/memory.hpp"
#include "tasks/contract/families/weights.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::producer {
namespace {

const control::Wiring& wiring_of(const Problem& problem, std::string_view algorithm) {
  const auto* weights = problem.as<WeightsProblem>();
  const control::Wiring* wiring = weights != nullptr ? weights->neuron_wiring() : nullptr;
  if (wiring == nullptr) refuse_problem(algorithm, "a network of neurons");
  return *wiring;
}

}  // namespace

Declaration Coevolution::settings(int neurons, int teams) {
  return {
      Setting::integer("neurons", neurons, 4, control::max_pool_size, "Of each population."),
      Setting::integer("trials", teams, 1, control::max_teams_per_neuron,
                       "The networks that a neuron is in, each generation."),
      Setting::choice("credit", {"best", "mean"}, "Which fitness of its networks is a neuron's."),
      Setting::choice("crossover", {"blend", "one_point"}, "How two neurons breed.")};
}

Coevolution::Coevolution(std::string_view name, const Json& settings, const Problem& problem,
                         bool for_teams)
    : wiring_(wiring_of(problem, name)),
      rules_{.neurons = settings.at("neurons"),
             .trials = settings.at("trials"),
             .ranks_by_best = settings.at("credit") == "best",
             .blends = settings.at("crossover") == "blend"} {
  if (wiring_.agents > 1 && !for_teams)
    throw Misuse("{} evolves one network; for {} agents, take multi_agent_esp", name,
                 wiring_.agents);
}

void Coevolution::require_room_for(std::size_t pools) const {
  // The pools, their blob and their rankings are each there several times over.
  constexpr std::size_t copies = 16;
  const std::size_t weights = copies * sizeof(float) * wiring_.neuron_size(wiring_.hidden);
  const std::size_t orders = sizeof(std::uint16_t) * rules_.trials;
  require_fits_in_memory("neurons", rules_.neurons, pools * (weights + orders));
}

std::optional<Candidate> Coevolution::ask(Random& random) {
  if (!pedigree_) {
    create_pools();
    refill(std::vector<control::Weights>(ranked_.size()), random);
  }
  if (asked_ == 0) generation_.fitness.assign(breadth(), NAN);
  if (asked_ == generation_.fitness.size()) return std::nullopt;
  Candidate candidate = candidate_for(asked_);
  candidate.ticket = generation_.first_ticket + static_cast<std::int64_t>(asked_++);
  return candidate;
}

void Coevolution::tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                       Random& random) {
  const std::int64_t index = candidate.ticket - generation_.first_ticket;
  if (index < 0) return;  // Of the generation that `restore` began again.
  generation_.first_id = id - index;
  generation_.had_new_seeds = candidate.heat > 0;
  generation_.fitness.at(index) = fitness.value_or(NAN);
  if (++told_ < generation_.fitness.size()) return;
  asked_ = told_ = 0;
  end_generation(std::exchange(generation_, {.first_ticket = generation_.first_ticket +
                                                             std::ssize(generation_.fitness)}),
                 random);
}

void Coevolution::breed(const Generation& generation) {
  if (!pedigree_) return;
  control::Pedigree& pedigree = *pedigree_;
  note_rankings(pedigree.breed(generation.fitness), generation);
  pedigree.shorten();
}

void Coevolution::note_rankings(const std::vector<control::Ranking>& rankings,
                                const Generation& generation) {
  for (auto pool = ranked_.begin(); const control::Ranking& ranking : rankings) {
    auto& members = pool++->members;
    members.clear();
    for (const control::Credit& credit : ranking) {
      if (credit.fitness == -HUGE_VAL) break;
      members.push_back({.id = generation.first_id + static_cast<IndividualId>(credit.best_team),
                         .fitness = credit.fitness});
    }
  }
}

void Coevolution::refill(std::vector<control::Weights> models, Random& random) {
  control::Pedigree::Start start = next_start(random.next());
  start.models = std::move(models);
  pedigree_.emplace(std::move(start));
}

control::Pedigree::Start Coevolution::next_start(std::uint64_t seed) const {
  control::Pedigree::Start start = rules_;
  start.hidden = hidden();
  for (const int neurons : start.hidden)
    start.neuron_sizes.insert(start.neuron_sizes.end(), neurons, wiring_.neuron_size(neurons));
  start.neuron_sizes.resize(ranked_.size());
  start.first_ticket = generation_.first_ticket;
  start.seed = seed;
  return start;
}

std::vector<Population> Coevolution::populations() const {
  std::vector<Population> all;
  all.reserve(ranked_.size());
  for (const auto& [id, members] : ranked_)
    all.push_back({.id = id, .settings = {{"name", name_of(all.size())}}, .members = members});
  return all;
}

Json Coevolution::save() const {
  Json state{{"asked", asked_},
             {"told", told_},
             {"first_ticket", generation_.first_ticket},
             {"fitness", pack_numbers(generation_.fitness)},
             {"pools", Json::array()}};
  if (pedigree_) state["pedigree"] = pedigree_->text();
  for (const auto& [id, members] : ranked_) {
    std::vector<double> ranking;
    for (const auto [best, fitness] : members)
      ranking.insert(ranking.end(), {static_cast<double>(best), fitness});
    state["pools"].push_back({{"id", id}, {"ranking", pack_numbers(ranking)}});
  }
  return state;
}

void Coevolution::restore(const Json& state, const Lookup& stored) {
  ranked_.clear();
  for (const Json& pool : state.at("pools")) {
    auto& members = ranked_.emplace_back(Ranked{.id = pool.at("id")}).members;
    const auto ranking = unpack_numbers(pool.at("ranking"));
    for (auto at = ranking.begin(); at != ranking.end(); at += 2)
      members.push_back({std::llround(at[0]), at[1]});
  }
  if (state.contains("pedigree")) {
    asked_ = state.at("asked");
    told_ = state.at("told");
    generation_ = {.first_ticket = state.at("first_ticket"),
                   .fitness = unpack_numbers(state.at("fitness"))};
    control::Pedigree::follow(pedigree_, Json::parse(state["pedigree"].get<std::string>()),
                              INT64_MAX, stored.blob);
  } else if (!ranked_.empty()) {
    // Before format 4 a study had the pools' weights, but not each team's fitness. So the
    // generation begins again, with tickets after those that are out.
    generation_ = {.first_ticket = state.at("asked")};
    control::Weights all;
    for (const Json& pool : state.at("pools"))
      std::ranges::copy(unpack_numbers<float>(pool.at("weights")), std::back_inserter(all));
    pedigree_.emplace(next_start(state.at("deal_seed")), all);
  }
}

}  // namespace brood::producer
