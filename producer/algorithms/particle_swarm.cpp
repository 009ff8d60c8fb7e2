// An asynchronous particle swarm, with the constriction of Clerc and Kennedy (2002). A particle
// moves on as soon as its own result is back. The members are the particles' best places.
#include <deque>

#include "producer/algorithms/memory.hpp"
#include "producer/algorithms/strategy.hpp"
#include "tasks/contract/packing.hpp"

namespace brood::producer {
namespace {

constexpr double inertia = 0.7298;
constexpr double attraction = 1.4962;

class ParticleSwarm : public Strategy {
 public:
  ParticleSwarm(const Json& settings, const Problem& problem)
      : Strategy("particle_swarm", problem), size_(settings.at("members")) {
    require_fits_in_memory("members", size_, 3 * sizeof(double) * problem_.dimensions());
  }

  std::size_t breadth() const override { return size_; }
  /// A particle keeps its best place for good.
  bool takes_new_seeds() const override { return false; }

  std::optional<Candidate> ask(Random& random) override {
    if (particles_.size() < size_) {
      const Point place =
          particles_.empty() ? problem_.first_point(random) : problem_.fresh_point(random);
      particles_.push_back({.place = place, .velocity = Point(place.size())});
      members_.push_back({.point = place});
      return propose({.point = place, .entry = particles_.size() - 1});
    }
    if (waiting_.empty()) return std::nullopt;
    const std::size_t index = waiting_.front();
    waiting_.pop_front();
    move(particles_[index], members_[index], random);
    return propose({.point = particles_[index].place, .entry = index});
  }

  Json save() const override {
    Json state = Strategy::save();
    state["waiting"] = waiting_;
    Json& particles = state["particles"] = Json::array();
    for (const auto& [place, velocity] : particles_)
      particles.push_back(Json::array({pack_numbers(place), pack_numbers(velocity)}));
    return state;
  }

  void restore(const Json& state, const Lookup& stored) override {
    Strategy::restore(state, stored);
    state.at("waiting").get_to(waiting_);
    particles_.clear();
    for (const Json& saved : state.at("particles"))
      particles_.push_back({unpack_numbers(saved.at(0)), unpack_numbers(saved.at(1))});
  }

 private:
  struct Particle {
    Point place;
    Point velocity;
  };

  void take(Sample sample, Random&) override {
    waiting_.push_back(sample.entry);
    Sample& best = members_[sample.entry];
    if (sample.fitness >= best.fitness) best = std::move(sample);
  }

  void move(Particle& particle, const Sample& own_best, Random& random) const {
    const Sample& leader = *std::ranges::max_element(members_, {}, &Sample::fitness);
    if (!leader.succeeded()) {
      particle.place = problem_.random_point(random);
      return;
    }
    const double fastest = problem_.widest_noise();
    for (std::size_t i = 0; i < particle.place.size(); ++i) {
      double& velocity = particle.velocity[i];
      // A leader that stands on its own best place would never move.
      velocity = inertia * velocity + (velocity == 0 ? 0.01 * random.normal() : 0);
      for (const Sample* best : {&own_best, &leader})
        velocity += random.uniform(0, attraction) * (best->point[i] - particle.place[i]);
      velocity = std::clamp(velocity, -fastest, fastest);
      particle.place[i] += velocity;
    }
  }

  std::size_t size_;
  std::vector<Particle> particles_;
  std::deque<std::size_t> waiting_;  // Those whose results are back, the earliest first.
};

}  // namespace

AlgorithmKind particle_swarm_kind() {
  return {.name = "particle_swarm",
          .help = "A swarm whose particles move on one by one, as their results come.",
          .settings = {Setting::integer("members", 20, 2, 10'000, "How many particles it has.")},
          .make = make_algorithm<ParticleSwarm>,
          .origins = {{Origin::sample, "The place of a particle"}},
          .takes = AlgorithmKind::Takes::vectors};
}

}  // namespace brood::producer
