#include "producer/algorithms/coevolution.hpp"

namespace brood::producer {

Declaration Coevolution::settings(int neurons, int trials) {
  return {
      Setting::integer("neurons", neurons, 4, 2000, "Of each population."),
      Setting::integer("trials", trials, 1, 100,
                       "The networks that a neuron is in, each generation."),
      Setting::choice("credit", {"best", "mean"}, "Which fitness of its networks is a neuron's."),
      Setting::choice("crossover", {"blend", "one_point"}, "How two neurons breed.")};
}

Coevolution::Coevolution(std::string_view name, const Json& settings, const Roles& roles,
                         bool for_teams)
    : wiring_(problem_as<control::ControlProblem>(roles, name, "a network of neurons").wiring()),
      pool_size_(settings.at("neurons")),
      trials_per_neuron_(settings.at("trials")),
      ranks_by_best_(settings.at("credit") == "best"),
      blends_(settings.at("crossover") == "blend") {
  if (wiring_.agents > 1 && !for_teams)
    throw Misuse("{} evolves one network; for {} agents, take multi_agent_esp", name,
                 wiring_.agents);
}

std::optional<Candidate> Coevolution::ask(Random& random) {
  if (pools_.empty()) found(random);
  if (asked_ == breadth()) return std::nullopt;
  if (asked_ == 0) deal_seed_ = random.next();
  Candidate candidate = assemble(asked_);
  candidate.ticket = static_cast<std::int64_t>(asked_++);
  return candidate;
}

void Coevolution::tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                       Random& random) {
  if (fitness) take(candidate.ticket, id, *fitness);
  if (++told_ < breadth()) return;
  asked_ = told_ = 0;
  decks_.clear();
  end_round(random);
}

std::size_t Coevolution::dealt(std::size_t deck, std::size_t card) {
  while (decks_.size() <= deck) {
    Random random(deal_seed_, decks_.size());
    auto& cards = decks_.emplace_back();
    std::vector<std::uint16_t> neurons(pool_size_);
    std::iota(neurons.begin(), neurons.end(), 0);
    for (std::size_t i = 0; i < trials_per_neuron_; ++i) {
      random.shuffle(neurons);
      cards.insert(cards.end(), neurons.begin(), neurons.end());
    }
  }
  return decks_[deck][card % decks_[deck].size()];
}

Json Coevolution::save() const {
  Json state{
      {"deal_seed", deal_seed_}, {"asked", asked_}, {"told", told_}, {"pools", Json::array()}};
  for (const NeuronPool& pool : pools_) state["pools"].push_back(pool.save());
  return state;
}

void Coevolution::restore(const Json& state, const std::function<Genome(IndividualId)>&) {
  deal_seed_ = state.at("deal_seed");
  asked_ = state.at("asked");
  told_ = state.at("told");
  decks_.clear();
  pools_.clear();
  for (const Json& pool : state.at("pools")) pools_.emplace_back(pool);
}

}  // namespace brood::producer
