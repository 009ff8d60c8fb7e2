#include "producer/algorithms/strategy.hpp"

#include <algorithm>
#include <ranges>

#include "tasks/contract/packing.hpp"

namespace brood::producer {
namespace {

/// A state of so many numbers is still saved in a fraction of a second.
constexpr std::size_t max_strategy_numbers = 10'000'000;

}  // namespace

void to_json(Json& json, const Sample& sample) {
  json = {{"point", pack_numbers(sample.point)},
          {"ticket", sample.ticket},
          {"id", sample.id},
          {"fitness", sample.succeeded() ? Json(sample.fitness) : Json()},
          {"entry", sample.entry},
          {"version", sample.version}};
  if (sample.heat > 0) json["heat"] = sample.heat;
}

void from_json(const Json& json, Sample& sample) {
  sample = {.point = unpack_numbers(json.at("point")),
            .ticket = json.at("ticket"),
            .id = json.at("id"),
            .entry = json.at("entry"),
            .version = json.at("version"),
            .heat = json.value("heat", std::int64_t{0})};
  if (!json.at("fitness").is_null()) sample.fitness = json.at("fitness");
}

Ranking ranked(const std::vector<Sample>& samples) {
  Ranking ranking;
  for (const Sample& sample : samples) ranking.push_back(&sample);
  std::ranges::sort(ranking, std::greater(), [](const Sample* sample) {
    return std::tuple(sample->succeeded() ? sample->heat : 0, sample->fitness, sample->ticket);
  });
  return ranking;
}

Ranking elites_of(const std::vector<Sample>& samples, std::size_t count) {
  Ranking elites = ranked(samples);
  elites.resize(std::min(count, elites.size()));
  std::erase_if(elites, std::not_fn(&Sample::succeeded));
  return elites;
}

Point mean_of(const Ranking& samples) {
  Point mean(samples.front()->point.size());
  const double share = 1 / static_cast<double>(samples.size());
  for (const Sample* sample : samples) {
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += share * sample->point[i];
  }
  return mean;
}

Strategy::Strategy(std::string name, const Problem& problem)
    : problem_(problem_as<VectorProblem>(problem, name, "a vector of reals")),
      name_(std::move(name)) {}

Candidate Strategy::propose(Sample sample) {
  sample.ticket = ++last_ticket_;
  Candidate candidate{.genome = problem_.genome_at(sample.point),
                      .origin = Origin::sample,
                      .population = 1,
                      .ticket = sample.ticket};
  pending_.emplace(candidate.ticket, std::move(sample));
  return candidate;
}

void Strategy::tell(IndividualId id, Candidate candidate, std::optional<double> fitness,
                    Random& random) {
  Sample sample = std::move(pending_.at(candidate.ticket));
  pending_.erase(candidate.ticket);
  sample.id = id;
  sample.heat = candidate.heat;
  sample.fitness = fitness.value_or(-HUGE_VAL);
  take(std::move(sample), random);
}

bool Strategy::completes_generation(Sample sample) {
  arrived_.push_back(std::move(sample));
  if (arrived_.size() < breadth()) return false;
  const auto ahead = static_cast<std::int64_t>(pending_.size() + arrived_.size() - breadth());
  const auto is_ahead = [&](const Sample& one) { return one.ticket > last_ticket_ - ahead; };
  if (!pending_.empty() && !is_ahead(pending_.begin()->second)) return false;
  members_ = std::exchange(arrived_, {});
  std::ranges::copy_if(members_, std::back_inserter(arrived_), is_ahead);
  std::erase_if(members_, is_ahead);
  return true;
}

Json Strategy::save() const {
  Json state{{"members", members_}, {"arrived", arrived_}, {"last_ticket", last_ticket_}};
  Json& pending = state["pending"] = Json::array();
  for (const Sample& sample : std::views::values(pending_)) pending.push_back(sample);
  return state;
}

void Strategy::restore(const Json& state, const Lookup&) {
  state.at("members").get_to(members_);
  state.at("arrived").get_to(arrived_);
  last_ticket_ = state.at("last_ticket");
  pending_.clear();
  for (const Json& sample : state.at("pending")) sample.get_to(pending_[sample.at("ticket")]);
}

std::vector<Population> Strategy::populations() const {
  Population population{.id = 1, .settings = {{"name", name_}}, .members = {}};
  for (const Sample* member : elites_of(members_, members_.size()))
    population.members.push_back({.id = member->id, .fitness = member->fitness});
  std::ranges::stable_sort(population.members, std::greater(), &Population::Member::fitness);
  return {population};
}

Declaration FixedStrategy::settings() {
  return {Setting::integer("members", 12, 2, 10'000, "How many results it selects from."),
          Setting::integer("elites", 3, 1, 10'000, "How many of the best are averaged."),
          Setting::real("sigma", 0.05, 1e-12, 1000,
                        "The deviation of the noise; for a parameter, as a share of its range.")};
}

FixedStrategy::FixedStrategy(std::string name, const Json& settings, const Problem& problem)
    : Strategy(std::move(name), problem),
      size_(settings.at("members")),
      elite_count_(settings.at("elites")),
      sigma_(settings.at("sigma")) {
  if (elite_count_ >= size_) throw Misuse("elites must be below members, which is {}", size_);
  if (size_ * problem_.dimensions() > max_strategy_numbers)
    throw Misuse("members may be up to {} here", max_strategy_numbers / problem_.dimensions());
}

Candidate FixedStrategy::child_of(const Ranking& parents, Sample child, Random& random) {
  if (origin_.empty()) origin_ = problem_.first_point(random);
  // A program may fail all around the origin.
  const auto asked = static_cast<std::size_t>(last_ticket_);
  if (parents.empty() && asked - pending_.size() >= size_ && asked % size_ == 0)
    origin_ = problem_.random_point(random);
  child.point = parents.empty() ? origin_ : mean_of(parents);
  random.add_noise(child.point, sigma_);
  Candidate candidate = propose(std::move(child));
  for (const Sample* parent : parents | std::views::take(2))
    candidate.parents.push_back(parent->id);
  return candidate;
}

std::optional<Genome> FixedStrategy::centre() const {
  const Ranking parents = elites();
  if (parents.empty()) return std::nullopt;
  return std::make_optional(problem_.genome_at(mean_of(parents)));
}

Json FixedStrategy::save() const {
  Json state = Strategy::save();
  state["origin"] = pack_numbers(origin_);
  return state;
}

void FixedStrategy::restore(const Json& state, const Lookup& stored) {
  Strategy::restore(state, stored);
  origin_ = unpack_numbers(state.at("origin"));
}

}  // namespace brood::producer
