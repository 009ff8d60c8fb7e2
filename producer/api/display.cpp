#include "producer/api/display.hpp"

#include "producer/search/contest.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {

Json describe_display(const Problem& problem, const Definition& definition) {
  const AlgorithmKind& algorithm = algorithm_kind_of(definition);
  const ProblemKind& kind = definition.problem_kind();
  const bool has_splits = kind.load_data != nullptr || problem.as<WeightsProblem>() != nullptr;
  Json display{{"pages", Json::array()},
               {"individual_views", kind.views},
               {"populations_view", algorithm.view ? Json(*algorithm.view) : Json()},
               {"fitness_split", has_splits ? Json(kind.fitness_split) : Json()},
               {"minimises", minimises(problem)},
               {"origins", Json::array()}};
  if (problem.as<TunableProblem>() != nullptr) display["pages"].push_back("parameters");
  if (problem.as<TrainedProblem>() != nullptr) display["pages"].push_back("mistakes");
  display["takes_pictures"] = problem.as<TrainedProblem>() != nullptr && kind.predict != nullptr;
  display["takes_videos"] = kind.label != nullptr;

  std::vector<OriginStory> origins = algorithm.origins;
  std::ranges::copy(Search::origins(problem), std::back_inserter(origins));
  if (problem.as<SimulatedProblem>() != nullptr) origins.push_back(Contest::origin());
  for (const auto& [origin, story, to_parents] : origins)
    display["origins"].push_back(
        {{"name", name_of(origin)}, {"story", story}, {"to_parents", to_parents}});
  return display;
}

}  // namespace brood::producer
