// Runs a study's algorithm and evaluation in one process, for workers on a simulated clock. It
// prints JSON. The stop condition `minutes` is on that clock too.
//
//   brood-simulate STUDY.json SEED SECONDS...
//
// There is a worker for each SECONDS, and it takes that long for an evaluation, give or take 20%.
#include <numbers>

#include "producer/algorithms/coevolution.hpp"
#include "producer/open/open.hpp"
#include "tasks/contract/families/weights.hpp"
#include "tasks/registry.hpp"

namespace brood::bench {
namespace {

using namespace producer;

/// In place of a program for the problem `command`, whose `type` names the function to minimise.
double test_function(const std::string& name, const std::vector<double>& x) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (name == "sphere") {
      sum += x[i] * x[i];
    } else if (name == "rastrigin") {
      sum += 10 + x[i] * x[i] - 10 * std::cos(2 * std::numbers::pi * x[i]);
    } else if (name != "rosenbrock") {
      throw Misuse("there is no test function {}", name);
    } else if (i > 0) {
      sum += 100 * std::pow(x[i] - x[i - 1] * x[i - 1], 2) + std::pow(1 - x[i - 1], 2);
    }
  }
  return sum;
}

class Simulation {
 public:
  Simulation(const OpenedStudy& study, std::vector<double> workers)
      : study_(study),
        roles_(definition().make_roles()),
        algorithm_(algorithm_kind_of(definition()).make(definition().algorithm.settings, roles_)),
        assignment_{.settings = definition().problem.settings,
                    .data = study.folder().training_data(),
                    .keep = {},
                    .latency_ms = {},
                    .outbox = {}},
        idle_(std::move(workers)),
        worker_count_(static_cast<double>(idle_.size())),
        jitter_(definition().seed) {}

  Json run() {
    const auto [minutes, evaluations, target, value, steps] = study_.stop;
    const std::optional<double> fitness =
        value ? -*value : target;  // Test functions are minimised.
    while (best_ < fitness.value_or(HUGE_VAL) && told_ < evaluations.value_or(INT64_MAX) &&
           now_ < 60 * minutes.value_or(HUGE_VAL)) {
      occupy_workers();
      finish_next();
    }
    return {{"reached", best_ >= fitness.value_or(HUGE_VAL)},
            {"evaluations", told_},
            {"seconds", now_},
            {"idle", idle_seconds_ / worker_count_ / now_},
            {"curve", curve_},
            {"test", test_metrics()}};
  }

 private:
  struct Job {
    IndividualId id;
    Candidate candidate;
    double worker;
  };

  const Definition& definition() const { return study_.definition; }

  Genome genome_of(const Candidate& candidate) const {
    if (candidate.origin != Origin::assembled) return candidate.genome.tree();
    return dynamic_cast<const Coevolution&>(*algorithm_)
        .pedigree()
        ->team(candidate.ticket)
        .to_genome();
  }

  Json test_metrics() const {
    const auto* tested = roles_.main().problem->as<WeightsProblem>();
    if (tested == nullptr) return nullptr;
    DataFiles data{.training = study_.folder().training_data()};
    if (!definition().test_hash.empty()) data.test = study_.folder().test_data();
    return tested->test_metrics(best_genome_, data);
  }

  void occupy_workers() {
    for (; !idle_.empty(); idle_.pop_back()) {
      Random random = definition().random_for(asked_ + 1, Draw::breeding);
      auto candidate = algorithm_->ask(random);
      if (!candidate) return;
      jobs_.emplace(now_ + idle_.back() * jitter_.uniform(0.8, 1.2),
                    Job{++asked_, std::move(*candidate), idle_.back()});
    }
  }

  void finish_next() {
    auto next = jobs_.extract(jobs_.begin());
    auto& [id, candidate, worker] = next.mapped();
    idle_seconds_ += (next.key() - now_) * static_cast<double>(idle_.size());
    now_ = next.key();
    idle_.push_back(worker);
    ++told_;
    const Genome genome = genome_of(candidate);
    const std::optional<double> fitness = evaluate(id, genome);
    if (fitness && *fitness > best_) {
      best_ = *fitness;
      best_genome_ = genome;
      curve_.push_back({now_, best_});
    }
    Random random = definition().random_for(id, Draw::selection);
    algorithm_->tell(id, std::move(candidate), fitness, random);
  }

  std::optional<double> evaluate(IndividualId id, const Genome& genome) {
    if (definition().problem.name == "command")
      return -test_function(assignment_.settings.at("type"), genome.at("x"));
    const std::uint64_t seed = definition().evaluation_seed(id);
    return evaluations_.at(definition().problem.name).candidate(genome, seed, assignment_).fitness;
  }

  const OpenedStudy& study_;
  Roles roles_;
  std::unique_ptr<Algorithm> algorithm_;
  Evaluations evaluations_ = light_evaluations();
  Assignment assignment_;
  std::vector<double> idle_;  // Workers, as their seconds.
  double worker_count_;
  Random jitter_;
  std::multimap<double, Job> jobs_;  // By when they end.
  double now_ = 0;
  double idle_seconds_ = 0;
  IndividualId asked_ = 0;
  std::int64_t told_ = 0;
  double best_ = -HUGE_VAL;
  Genome best_genome_;
  Json curve_ = Json::array();
};

}  // namespace
}  // namespace brood::bench

int main(int argc, char** argv) try {
  using namespace brood;
  if (argc < 4) throw Misuse("usage: brood-simulate STUDY.json SEED SECONDS...");
  const TemporaryFolder folder;
  auto request = producer::StudyRequest::read(argv[1]);
  request.out = folder.path();
  request.seed = std::stoull(argv[2]);
  const producer::OpenedStudy study = producer::open_study(request);
  std::vector<double> workers;
  for (int i = 3; i < argc; ++i) workers.push_back(std::stod(argv[i]));
  fmt::print("{}\n", to_text(bench::Simulation(study, workers).run()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
