#include "producer/api/individuals.hpp"

#include <fmt/ranges.h>

#include <set>

#include "common/csv_output.hpp"
#include "common/log.hpp"
#include "producer/api/changes.hpp"
#include "producer/api/failures.hpp"
#include "producer/api/messages.hpp"
#include "producer/report/results.hpp"
#include "producer/report/tuning.hpp"
#include "producer/store/model_store.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {
namespace {

constexpr std::int64_t chart_points = 1500;
constexpr std::int64_t scatter_points = 600;
constexpr std::size_t parameters_per_page = 60;
constexpr int generations_shown = 3;
constexpr std::size_t changes_shown = 100;
constexpr int children_shown = 24;

Json row_json(const IndividualRow& row) {
  return {{"id", row.id},
          {"evaluation", row.evaluation},
          {"seconds", row.seconds},
          {"population", row.population},
          {"population_name", row.population_name},
          {"origin", name_of(row.origin)},
          {"role", row.role.empty() ? Json() : Json(row.role)},
          {"fitness", row.fitness},
          {"quality", row.quality},
          {"cost", row.cost},
          {"kept", row.is_kept},
          {"parents", row.parents}};
}

Json rows_json(const std::vector<IndividualRow>& rows) {
  Json all = Json::array();
  for (const IndividualRow& row : rows) all.push_back(row_json(row));
  return all;
}

IndividualRow row_of(StudyReader& reader, IndividualId id) {
  return find_row(reader, id).value_or(IndividualRow());
}

std::string csv_line(StudyReader& reader, IndividualId id) {
  const IndividualRow row = row_of(reader, id);
  const Outcome outcome = reader.outcome(id).value_or(Outcome{});
  const auto number = [](std::optional<double> value) { return value ? to_text(*value) : ""; };
  return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n", id, row.evaluation,
                     number(row.seconds), row.population_name ? csv_text(*row.population_name) : "",
                     csv_text(name_of(row.origin)), row.role.empty() ? "" : csv_text(row.role),
                     number(row.fitness), number(row.quality), number(row.cost), row.is_kept,
                     fmt::join(row.parents, " "), csv_text(log::printable(outcome.error)),
                     csv_text(to_text(outcome.metrics)));
}

std::vector<IndividualRow> ancestors_of(StudyReader& reader, const IndividualRow& individual) {
  std::vector<IndividualRow> ancestors;
  std::set<IndividualId> seen;
  std::vector<IndividualId> generation = individual.parents;
  for (int depth = 0; depth < generations_shown; ++depth) {
    for (const IndividualId id : std::exchange(generation, {})) {
      if (!seen.insert(id).second) continue;
      std::ranges::copy(ancestors.emplace_back(row_of(reader, id)).parents,
                        std::back_inserter(generation));
    }
  }
  return ancestors;
}

}  // namespace

Selection selection_in(const http::Request& request) {
  const auto word = [&](std::string_view name) {
    const std::string value(request.parameter(name).value_or(""));
    return value.empty() ? std::nullopt : std::optional(value);
  };
  return {.sort_key = choice_parameter(request, "sort", Selection::sort_keys),
          .is_descending = choice_parameter(request, "order", {"desc", "asc"}) == "desc",
          .state = choice_parameter(request, "state", Selection::states),
          .population = number_parameter(request, "population", 0, 1e15),
          .origin = word("origin"),
          .role = word("role"),
          .min_fitness = number_parameter(request, "min_fitness", -1e300, 1e300),
          .max_cost = number_parameter(request, "max_cost", -1e300, 1e300)};
}

Json list_individuals(StudyReader& reader, const Roles& roles, const Selection& selection,
                      std::int64_t offset, std::int64_t limit) {
  Json page{{"offset", offset}, {"limit", limit}, {"individuals", Json::array()}};
  for (const IndividualId id : select_ids(reader, selection, offset, limit)) {
    Json& row = page["individuals"].emplace_back(row_json(row_of(reader, id)));
    if (!row["fitness"].is_null()) continue;
    const Outcome outcome = reader.outcome(id).value_or(Outcome{});
    row.update({{"cause", cause_of(outcome.error)}, {"is_struck", outcome.is_struck}});
  }
  const Json& rows = page["individuals"];
  page["axes"] =
      tradeoff_names_of(*roles.at(rows.empty() ? "" : reader.role_of(rows[0].at("id"))).problem);
  page["total"] = count_selected(reader, selection);
  return page;
}

std::function<std::string()> stream_individuals(const StudyFolder& folder,
                                                const Selection& selection) {
  // A reader of its own, as the pieces are made on another thread.
  const auto reader = std::make_shared<StudyReader>(folder);
  return [reader, ids = select_ids(*reader, selection), next = std::size_t{0},
          piece = std::string("id,evaluation,seconds,population,origin,role,fitness,quality,cost,"
                              "kept,parents,error,metrics\r\n")]() mutable {
    while (next < ids.size() && piece.size() < 60'000) piece += csv_line(*reader, ids[next++]);
    return std::exchange(piece, {});
  };
}

Json describe_individual(StudyReader& reader, const Roles& roles, IndividualId id) {
  const IndividualRow row = row_of(reader, id);
  const auto genome = reader.genome(id);
  const auto outcome = reader.outcome(id);
  if (!genome || !outcome) return nullptr;
  const std::string& role = row.role;
  const Problem& problem = *roles.at(role).problem;
  const auto best = reader.tally().best;
  Json changes = Json::array();
  for (const IndividualId parent : row.parents) {
    if (problem.as<WeightsProblem>() != nullptr) break;
    Json::array_t genes = changes_between(reader.genome(parent).value_or(Genome()), *genome);
    const std::size_t total = genes.size();
    genes.resize(std::min(total, changes_shown));
    changes.push_back({{"parent", parent}, {"total", total}, {"genes", genes}});
  }
  const Json test = best && best->id == id ? test_metrics_of(reader, problem, id, *genome) : Json();
  Json individual = row_json(row);
  individual.update({{"genome", *genome},
                     {"axes", tradeoff_names_of(problem)},
                     {"is_best", reader.best(role).value_or(Population::Member{}).id == id},
                     {"is_struck", outcome->is_struck},
                     {"metrics", outcome->metrics},
                     {"test", test},
                     {"shortfall", shortfall_of(reader, problem, outcome->metrics, test)},
                     {"curves", outcome->curves},
                     {"error", outcome->fitness ? Json() : Json(log::printable(outcome->error))},
                     {"worker", outcome->worker.empty() ? Json() : Json(outcome->worker)},
                     {"layers", layers_of(problem, *genome)},
                     {"changes", changes},
                     {"ancestors", rows_json(ancestors_of(reader, row))},
                     {"children", rows_json(fittest_children(reader, id, children_shown))}});
  return individual;
}

Json describe_parameters(StudyReader& reader, const Problem& problem, std::size_t offset,
                         bool with_failures) {
  const auto* plotted = problem.as<TunableProblem>();
  Json answer{{"id", Json::array()},
              {"fitness", Json::array()},
              {"succeeded", count_selected(reader, {.state = "succeeded"})},
              {"failed", count_selected(reader, {.state = "failed"})},
              {"offset", offset},
              {"limit", parameters_per_page},
              {"total", plotted != nullptr ? plotted->dimensions() : 0}};
  std::vector<Genome> genomes;
  std::map<IndividualId, std::optional<double>> sample;
  for (const IndividualRow& row : even_sample(reader, scatter_points)) sample[row.id] = row.fitness;
  if (const auto best = reader.tally().best) sample[best->id] = best->fitness;
  for (const auto& [id, fitness] : sample) {
    if (plotted == nullptr || (!fitness && !with_failures)) continue;
    if (!fitness && reader.outcome(id).value_or(Outcome{}).is_struck) continue;
    answer["id"].push_back(id);
    answer["fitness"].push_back(fitness);
    genomes.push_back(reader.genome(id).value_or(Genome()));
  }
  answer["parameters"] = plotted != nullptr
                             ? plotted->parameters(genomes, offset, parameters_per_page)
                             : Json::array();
  add_effects(answer["parameters"], reader, problem);
  return answer;
}

Json describe_progress(StudyReader& reader, const std::string& role) {
  Json front = Json::array();
  for (const Kept& point : ModelStore(reader.kept(role)).front())
    front.push_back(row_json(row_of(reader, point.id)));
  // Columns rather than objects: this is the largest answer that a dashboard polls.
  Json sample{{"id", Json::array()},      {"evaluation", Json::array()}, {"seconds", Json::array()},
              {"fitness", Json::array()}, {"quality", Json::array()},    {"cost", Json::array()}};
  for (const IndividualRow& row : even_sample(reader, chart_points)) {
    if (!row.fitness || row.role != role) continue;
    sample["id"].push_back(row.id);
    sample["evaluation"].push_back(row.evaluation);
    sample["seconds"].push_back(row.seconds);
    sample["fitness"].push_back(row.fitness);
    sample["quality"].push_back(row.quality);
    sample["cost"].push_back(row.cost);
  }
  Json improved = rows_json(improvements(reader, role, chart_points));
  if (reader.tally().steps) {
    Json& steps = sample["steps"] = Json::array();
    for (const IndividualId id : sample["id"]) steps.push_back(reader.steps_until(id));
    for (Json& row : improved) row["steps"] = reader.steps_until(row.at("id"));
  }
  return {{"front", front}, {"sample", sample}, {"improvements", improved}};
}

}  // namespace brood::producer
