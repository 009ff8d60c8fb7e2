#include "common/files.hpp"
#include "tasks/contract/families/graph.hpp"
#include "tasks/time_series/graphs/breeder.hpp"
#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/time_series.hpp"

namespace brood::series {
namespace {

class SeriesEvaluation {
 public:
  Outcome operator()(const Json& genome, std::uint64_t seed, Assignment& assignment) {
    const Json& settings = assignment.settings;
    if (!trainer_ || data_ != assignment.data || settings_ != settings) {
      const Recordings recordings = Recordings::unpack(read_file(assignment.data));
      breeder_ = std::make_shared<Breeder>(settings, recordings.columns);
      trainer_ = std::make_shared<Trainer>(recordings);
      data_ = assignment.data;
      settings_ = settings;
    }
    Random random(seed);
    const Graph graph =
        BreedingPlan::is_one(genome) ? breeder_->breed(genome, random) : Graph::from(genome);
    // So a study's best is never worse in validation than the baseline that it starts from.
    const bool may_stay = breeder_->is_start(graph);
    return trainer_->train(graph,
                           {.epochs = settings.at("epochs"),
                            .learning_rate = settings.at("learning_rate"),
                            .may_stay = may_stay},
                           random);
  }

 private:
  fs::path data_;
  Json settings_;
  std::shared_ptr<Breeder> breeder_;
  std::shared_ptr<Trainer> trainer_;
};

}  // namespace

Evaluation evaluation() { return {.candidate = SeriesEvaluation()}; }

}  // namespace brood::series
