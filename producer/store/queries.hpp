// What the dashboard asks of a study's database. Every answer has a bounded size, but for
// `select_ids` without a limit.
#pragma once

#include "producer/store/reader.hpp"

namespace brood::producer {

/// An individual without its genome and its outcome's details.
struct IndividualRow {
  IndividualId id = 0;
  std::int64_t evaluation = 0;
  double seconds = 0;
  std::optional<PopulationId> population;
  std::optional<std::string> population_name;
  Origin origin = Origin::random;
  std::string role;
  std::optional<double> fitness;
  std::optional<double> quality;
  std::optional<double> cost;
  bool is_kept = false;
  std::vector<IndividualId> parents;
};

/// Which individuals, in which order.
struct Selection {
  static inline const std::vector<std::string> sort_keys{
      "fitness", "id", "evaluation", "seconds", "population", "origin", "quality", "cost"};
  static inline const std::vector<std::string> states{"any", "succeeded", "failed", "kept"};

  std::string sort_key = "id";
  bool is_descending = true;
  std::string state = "any";
  std::optional<PopulationId> population = {};
  std::optional<std::string> origin = {};
  std::optional<std::string> role = {};
  std::optional<double> min_fitness = {};
  std::optional<double> max_cost = {};
};

std::vector<IndividualId> select_ids(StudyReader& reader, const Selection& selection,
                                     std::int64_t offset = 0, std::int64_t limit = -1);
std::int64_t count_selected(StudyReader& reader, const Selection& selection);

/// Empty for an id that was never evaluated.
std::optional<IndividualRow> find_row(StudyReader& reader, IndividualId id);
std::vector<IndividualRow> fittest_children(StudyReader& reader, IndividualId id, int count);
/// About `count` individuals, at even steps through the whole study.
std::vector<IndividualRow> even_sample(StudyReader& reader, std::int64_t count);
/// About `count` of the individuals that were the best so far, ending in the best.
std::vector<IndividualRow> improvements(StudyReader& reader, const std::string& role,
                                        std::int64_t count);

struct PopulationSample {
  double seconds = 0;
  std::int64_t size = 0;
  double minimum = 0;
  double median = 0;
  double maximum = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(PopulationSample, seconds, size, minimum, median, maximum)
};

std::vector<Population> stored_populations(StudyReader& reader);
std::vector<PopulationSample> population_samples(StudyReader& reader, PopulationId id);

}  // namespace brood::producer
