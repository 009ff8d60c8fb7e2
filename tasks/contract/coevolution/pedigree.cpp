#include "tasks/contract/coevolution/pedigree.hpp"

#include <algorithm>

#include "common/raw_json.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::control {
namespace {

constexpr BundleKind pools_kind{"neuron pools", 1};
/// Every task carries the fitness since the start, and every start is a blob on three disks.
constexpr std::size_t most_fitness_bytes = 24'000;
constexpr std::size_t most_neuron_weights = 128;

std::size_t places_of(const Pedigree::Start& start) {
  const auto within = [](auto value, decltype(value) most) { return value >= 1 && value <= most; };
  const bool is_sound =
      within(start.neurons, max_pool_size) && within(start.trials, max_teams_per_neuron) &&
      within(start.hidden.size(), max_agents) &&
      std::ranges::all_of(start.hidden, [&](int count) { return within(count, max_hidden); }) &&
      std::ranges::all_of(start.neuron_sizes,
                          [&](std::size_t size) { return within(size, most_neuron_weights); });
  const std::size_t places = is_sound ? std::reduce(start.hidden.begin(), start.hidden.end()) : 0;
  if (!is_sound || (start.neuron_sizes.size() != 1 && start.neuron_sizes.size() != places))
    throw Misuse("the pedigree's pools make no team");
  return places;
}

}  // namespace

Pedigree::Pedigree(Start start, const Weights& pools)
    : start_(std::move(start)),
      first_ticket_(start_.first_ticket),
      places_(places_of(start_)),
      random_(start_.seed) {
  std::span rest(pools);
  for (const std::size_t size : start_.neuron_sizes) {
    if (pools.empty()) {
      pools_.push_back(
          NeuronPool::around(start_.models.at(pools_.size()), start_.neurons, size, random_));
      continue;
    }
    if (rest.size() < start_.neurons * size) throw Misuse("the pedigree's pools are cut short");
    const std::span own = rest.first(start_.neurons * size);
    pools_.push_back({.neuron_size = size, .weights = {own.begin(), own.end()}});
    rest = rest.subspan(own.size());
  }
  if (!pools.empty()) {
    blob_ = pools_kind.start(Json::object());
    append_numbers(blob_, pools);
    start_.pools = sha256(blob_);
  }
  deal();
}

Pedigree& Pedigree::follow(std::optional<Pedigree>& known, const Json& text, std::int64_t ticket,
                           const ReadBlob& read_blob) {
  const Start start = text.at("start");
  const Json& fitness = text.at("fitness");
  const auto is_same = [](const std::string& own, const Json& given) {
    return own == given.get_ref<const std::string&>();
  };
  if (!known || known->start_ != start || known->first_ticket_ > ticket ||
      std::ranges::mismatch(known->fitness_, fitness, is_same).in1 != known->fitness_.end()) {
    Weights pools;
    if (!start.pools.empty()) {
      if (!is_sha256(start.pools)) throw Misuse("the pedigree's pools must be a SHA-256");
      const std::string blob = read_blob(start.pools);
      std::string_view bytes = blob;
      pools_kind.open(bytes);
      pools = take_numbers<float>(bytes, bytes.size() / sizeof(float));
    }
    known.emplace(start, pools);
  }
  while (known->fitness_.size() < fitness.size() &&
         std::cmp_greater_equal(ticket - known->first_ticket_, known->team_count()))
    known->breed(unpack_numbers(fitness.at(known->fitness_.size())));
  return *known;
}

std::string Pedigree::text() const {
  const auto quoted = [](std::string& out, const std::string& packed) {
    out.append("\"").append(packed).append("\"");
  };
  return fmt::format(R"({{"start":{},"fitness":{}}})", to_text(start_),
                     raw_json::array_of(fitness_, quoted));
}

std::size_t Pedigree::team_count() const {
  return (pools_.size() * start_.neurons * start_.trials + places_ - 1) / places_;
}

Team Pedigree::team(std::int64_t ticket) const {
  const auto index = static_cast<std::size_t>(ticket - first_ticket_);
  if (index >= team_count()) throw Misuse("the pedigree has no team {}", ticket);
  Team team{.hidden = start_.hidden, .weights = {}};
  for (std::size_t place = 0; place < places_; ++place) {
    const std::span neuron = pools_[pool_for(place)].neuron(dealt(index, place));
    team.weights.insert(team.weights.end(), neuron.begin(), neuron.end());
  }
  return team;
}

std::vector<Ranking> Pedigree::rank(const std::vector<double>& fitness) const {
  if (fitness.size() != team_count()) throw Misuse("a generation has {} teams", team_count());
  std::vector<Ranking> rankings;
  const std::size_t places_per_pool = places_ / pools_.size();
  for (std::size_t first_place = 0; first_place < places_; first_place += places_per_pool) {
    Ranking& credits = rankings.emplace_back(start_.neurons);
    std::vector<std::pair<double, int>> sums(start_.neurons);
    for (std::size_t index = 0; index < fitness.size(); ++index) {
      if (std::isnan(fitness[index])) continue;
      for (std::size_t place = first_place; place < first_place + places_per_pool; ++place) {
        const std::size_t neuron = dealt(index, place);
        sums[neuron] = {sums[neuron].first + fitness[index], sums[neuron].second + 1};
        if (fitness[index] > credits[neuron].fitness)
          credits[neuron] = {.fitness = fitness[index], .best_team = index};
      }
    }
    for (std::size_t neuron = 0; const auto& [sum, count] : sums) {
      if (!start_.ranks_by_best && count > 0) credits[neuron].fitness = sum / count;
      credits[neuron].neuron = neuron;
      ++neuron;
    }
    std::ranges::stable_sort(credits, std::greater(), &Credit::fitness);
  }
  return rankings;
}

std::vector<Ranking> Pedigree::breed(const std::vector<double>& fitness) {
  std::vector<Ranking> rankings = rank(fitness);
  for (std::size_t pool = 0; pool < pools_.size(); ++pool)
    pools_[pool].breed(rankings[pool], start_.blends, random_);
  fitness_.push_back(pack_numbers(fitness));
  first_ticket_ += std::ssize(fitness);
  deal();
  return rankings;
}

void Pedigree::shorten() {
  if (fitness_.size() * team_count() * sizeof(double) <= most_fitness_bytes) return;
  Start start = start_;
  start.first_ticket = first_ticket_;
  start.seed = random_.next();
  start.models.clear();
  Weights all;
  for (const NeuronPool& pool : pools_)
    all.insert(all.end(), pool.weights.begin(), pool.weights.end());
  *this = Pedigree(std::move(start), all);
}

void Pedigree::deal() {
  orders_.resize(pools_.size());
  std::vector<std::uint16_t> neurons(start_.neurons);
  std::iota(neurons.begin(), neurons.end(), 0);
  for (auto& order : orders_) {
    order.clear();
    for (std::size_t i = 0; i < start_.trials; ++i) {
      random_.shuffle(neurons);
      order.insert(order.end(), neurons.begin(), neurons.end());
    }
  }
}

std::size_t Pedigree::dealt(std::size_t index, std::size_t place) const {
  if (pools_.size() > 1) return orders_[place][index];
  return orders_[0][(index * places_ + place) % orders_[0].size()];
}

}  // namespace brood::control
