#include "producer/api/display.hpp"

#include "producer/search/search.hpp"
#include "tasks/contract/interfaces/display.hpp"
#include "tasks/contract/interfaces/models.hpp"

namespace brood::producer {

Json describe_display(const Problem& problem, const Definition& definition) {
  const AlgorithmKind& algorithm = definition.algorithm_kind();
  const ProblemKind& kind = definition.problem_kind();
  const bool has_splits = kind.load_data != nullptr || problem.as<TestsGenomes>() != nullptr;
  Json display{{"pages", Json::array()},
               {"individual_views", Json::array()},
               {"populations_view", algorithm.view ? Json(*algorithm.view) : Json()},
               {"fitness_split", has_splits ? Json(kind.fitness_split) : Json()},
               {"origins", Json::array()}};
  if (problem.as<HasParameters>() != nullptr) display["pages"].push_back("parameters");
  if (problem.as<Reviewable>() != nullptr) display["pages"].push_back("mistakes");
  display["takes_pictures"] = problem.as<TrainsModels>() != nullptr && kind.predict != nullptr;
  if (const auto* own = problem.as<HasViews>()) display["individual_views"] = own->views();

  std::vector<Origin> origins = algorithm.origins;
  std::ranges::copy(Search::origins(problem), std::back_inserter(origins));
  for (const auto& [name, story, to_parents] : origins)
    display["origins"].push_back({{"name", name}, {"story", story}, {"to_parents", to_parents}});
  return display;
}

}  // namespace brood::producer
