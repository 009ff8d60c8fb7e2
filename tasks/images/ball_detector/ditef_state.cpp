#include "tasks/images/ball_detector/ditef_state.hpp"

#include <set>

#include "common/files.hpp"

namespace brood::ball {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 7> population_keys{
    {{"minimum_amount_of_members", "min_members"},
     {"maximum_amount_of_members", "max_members"},
     {"max_mutations", "max_mutations"},
     {"random_individual_weight", "random_weight"},
     {"clone_weight", "clone_weight"},
     {"cross_over_individual_weight", "crossover_weight"},
     {"migration_weight", "migration_weight"}}};

FirstPopulation read_population(const fs::path& file, Json& problem) {
  const Json population = read_json(file);
  try {
    const Json& configuration = population.at("configuration");
    if (!configuration.contains("type"))
      throw Misuse("{} is no population of neural networks", file.string());
    FirstPopulation first{.role = configuration.at("type")};
    first.settings["name"] = fmt::format("{} {:.8}", first.role, file.stem().string());
    for (const auto& [theirs, ours] : population_keys)
      first.settings[ours] = configuration.at(theirs);
    problem.update({{"batch_size", configuration.at("batch_size")},
                    {"cost_factor", configuration.at("computational_cost_factor")}});
    for (const std::string member : population.at("members")) {
      const fs::path individual =
          file.parent_path().parent_path() / "individuals" / fs::path(member + ".json").filename();
      first.genomes[individual] = read_json(individual);
    }
    return first;
  } catch (const Json::exception& error) {
    throw Misuse("{} is not as DiTEF writes it: {}", file.string(), error.what());
  }
}

}  // namespace

ForeignState read_ditef_state(const fs::path& folder) {
  std::vector<FirstPopulation> populations;
  Json problem{{"recipe", "ditef"}, {"max_macs", 10'000'000'000}};
  std::set<std::string> roles;
  for (const fs::path& file :
       std::set<fs::path>(fs::directory_iterator(folder / "populations"), {})) {
    if (file.extension() != ".json" || file.filename().string().starts_with('.')) continue;
    roles.insert(populations.emplace_back(read_population(file, problem)).role);
  }
  if (roles.empty()) throw Misuse("{} holds no population", folder.string());
  problem["role"] = roles.size() == 1 ? *roles.begin() : "cascade";
  problem["max_preclassifier_macs"] = problem["max_macs"];
  return {.settings = problem, .populations = std::move(populations)};
}

}  // namespace brood::ball
