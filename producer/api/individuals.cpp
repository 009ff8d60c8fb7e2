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
#include "tasks/contract/interfaces/display.hpp"

namespace brood::producer {
namespace {

constexpr std::int64_t chart_points = 1500;
constexpr std::int64_t scatter_points = 600;
constexpr std::size_t parameters_per_page = 60;
constexpr int generations_shown = 3;
constexpr std::size_t changes_shown = 100;

/// The rows of the individuals whose ids `ids` selects, in that order.
std::string rows_sql(std::string_view ids) {
  return fmt::format(
      "SELECT i.id, evaluation, seconds, population, p.name, origin, fitness, quality, cost, "
      "i.id IN kept, first_parent, second_parent, role FROM ({}) chosen "
      "CROSS JOIN individuals i ON i.id = chosen.id LEFT JOIN populations p ON p.id = population",
      ids);
}

Json row_of(const sqlite::Rows& row) {
  const auto real = [&](int column) {
    return row.is_null(column) ? Json() : Json(row.real(column));
  };
  Json parents = Json::array();
  for (const int column : {10, 11}) {
    if (!row.is_null(column)) parents.push_back(row.integer(column));
  }
  return {{"id", row.integer(0)},
          {"evaluation", row.integer(1)},
          {"seconds", row.real(2)},
          {"population", row.is_null(3) ? Json() : Json(row.integer(3))},
          {"population_name", row.is_null(4) ? Json() : Json(row.text(4))},
          {"origin", row.text(5)},
          {"role", row.text(12).empty() ? Json() : Json(row.text(12))},
          {"fitness", real(6)},
          {"quality", real(7)},
          {"cost", real(8)},
          {"kept", row.integer(9) != 0},
          {"parents", parents}};
}

template <class... Values>
Json rows_of(StudyReader& reader, std::string_view ids, const Values&... values) {
  Json all = Json::array();
  for (auto rows = reader.database().query(rows_sql(ids), values...); rows.next();)
    all.push_back(row_of(rows));
  return all;
}

Json row_of(StudyReader& reader, IndividualId id) {
  Json rows = rows_of(reader, "SELECT ? AS id", id);
  return rows.empty() ? Json() : std::move(rows[0]);
}

/// Its six parameters are those of a `Selection`.
constexpr std::string_view matching =
    "individuals WHERE (?1 IS NULL OR population = ?1) AND (?2 IS NULL OR origin = ?2) "
    "AND (?3 IS NULL OR CASE ?3 WHEN 'kept' THEN id IN kept "
    "WHEN 'failed' THEN fitness IS NULL ELSE fitness NOT NULL END) "
    "AND (?4 IS NULL OR fitness >= ?4) AND (?5 IS NULL OR cost <= ?5) "
    "AND (?6 IS NULL OR role = ?6)";

std::vector<IndividualId> select_ids(StudyReader& reader, const Selection& selection,
                                     std::int64_t offset, std::int64_t limit) {
  std::vector<IndividualId> ids;
  auto rows = reader.database().query(
      fmt::format("SELECT id FROM {} ORDER BY {} LIMIT ?8 OFFSET ?7", matching, selection.order_by),
      selection.population, selection.origin, selection.state, selection.min_fitness,
      selection.max_cost, selection.role, offset, limit);
  while (rows.next()) ids.push_back(rows.integer(0));
  return ids;
}

std::string csv_line(StudyReader& reader, IndividualId id) {
  const Json row = row_of(reader, id);
  const Outcome outcome = reader.outcome(id).value_or(Outcome{});
  std::string line;
  for (const char* name : {"id", "evaluation", "seconds", "population_name", "origin", "role",
                           "fitness", "quality", "cost", "kept"}) {
    const Json& cell = row.at(name);
    if (!cell.is_null())
      line += cell.is_string() ? csv_text(cell.get<std::string>()) : to_text(cell);
    line += ',';
  }
  return fmt::format("{}{},{},{}\r\n", line,
                     fmt::join(row.at("parents").get<std::vector<IndividualId>>(), " "),
                     csv_text(log::printable(outcome.error)), csv_text(to_text(outcome.metrics)));
}

Json ancestors_of(StudyReader& reader, const Json& individual) {
  Json ancestors = Json::array();
  std::set<IndividualId> seen;
  std::vector<IndividualId> generation = individual.at("parents");
  for (int depth = 0; depth < generations_shown; ++depth) {
    for (const IndividualId id : std::exchange(generation, {})) {
      if (!seen.insert(id).second) continue;
      ancestors.push_back(row_of(reader, id));
      for (const IndividualId parent : ancestors.back().at("parents")) generation.push_back(parent);
    }
  }
  return ancestors;
}

}  // namespace

Selection Selection::from(const http::Request& request) {
  const std::string sort = choice_parameter(
      request, "sort",
      {"fitness", "id", "evaluation", "seconds", "population", "origin", "quality", "cost"});
  const std::string order = choice_parameter(request, "order", {"desc", "asc"});
  const std::string state =
      choice_parameter(request, "state", {"any", "succeeded", "failed", "kept"});
  const auto word = [&](std::string_view name) {
    const std::string value(request.parameter(name).value_or(""));
    return value.empty() ? std::nullopt : std::optional(value);
  };
  return {.order_by = fmt::format("{} {} NULLS LAST, id", sort, order),
          .population = number_parameter(request, "population", 0, 1e15),
          .origin = word("origin"),
          .role = word("role"),
          .state = state == "any" ? std::nullopt : std::optional(state),
          .min_fitness = number_parameter(request, "min_fitness", -1e300, 1e300),
          .max_cost = number_parameter(request, "max_cost", -1e300, 1e300)};
}

Json list_individuals(StudyReader& reader, const Roles& roles, const Selection& selection,
                      std::int64_t offset, std::int64_t limit) {
  Json page{{"offset", offset}, {"limit", limit}, {"individuals", Json::array()}};
  for (const IndividualId id : select_ids(reader, selection, offset, limit)) {
    Json& row = page["individuals"].emplace_back(row_of(reader, id));
    if (row["fitness"].is_null())
      row["cause"] = cause_of(reader.outcome(id).value_or(Outcome{}).error);
  }
  const Json& rows = page["individuals"];
  page["axes"] = axes_of(*roles.at(rows.empty() ? "" : reader.role_of(rows[0].at("id"))).problem);
  page["total"] = reader.database().integer(
      fmt::format("SELECT count(*) FROM {}", matching), selection.population, selection.origin,
      selection.state, selection.min_fitness, selection.max_cost, selection.role);
  return page;
}

std::function<std::string()> stream_individuals(const StudyFolder& folder,
                                                const Selection& selection) {
  // An reader of its own, as the pieces are made on another thread.
  const auto reader = std::make_shared<StudyReader>(folder);
  return [reader, ids = select_ids(*reader, selection, 0, -1), next = std::size_t{0},
          piece = std::string("id,evaluation,seconds,population,origin,role,fitness,quality,cost,"
                              "kept,parents,error,metrics\r\n")]() mutable {
    while (next < ids.size() && piece.size() < 60'000) piece += csv_line(*reader, ids[next++]);
    return std::exchange(piece, {});
  };
}

Json describe_individual(StudyReader& reader, const Roles& roles, IndividualId id) {
  Json individual = row_of(reader, id);
  const auto genome = reader.genome(id);
  const auto outcome = reader.outcome(id);
  if (!genome || !outcome) return nullptr;
  const std::string role = reader.role_of(id);
  const Problem& problem = *roles.at(role).problem;
  const auto best = reader.tally().best;
  Json changes = Json::array();
  for (const IndividualId parent : individual.at("parents")) {
    if (problem.as<HoldsWeights>() != nullptr) break;
    Json::array_t genes = changes_between(reader.genome(parent).value_or(Genome()), *genome);
    const std::size_t total = genes.size();
    genes.resize(std::min(total, changes_shown));
    changes.push_back({{"parent", parent}, {"total", total}, {"genes", genes}});
  }
  const Json test = best && best->id == id ? test_metrics_of(reader, problem, *genome) : Json();
  individual.update(
      {{"genome", *genome},
       {"axes", axes_of(problem)},
       {"is_best", reader.best(role).value_or(Population::Member{}).id == id},
       {"metrics", outcome->metrics},
       {"test", test},
       {"shortfall", shortfall_of(reader, problem, outcome->metrics, test)},
       {"curves", outcome->curves},
       {"error", outcome->fitness ? Json() : Json(log::printable(outcome->error))},
       {"worker", outcome->worker.empty() ? Json() : Json(outcome->worker)},
       {"layers", layers_of(problem, *genome)},
       {"changes", changes},
       {"ancestors", ancestors_of(reader, individual)},
       {"children",
        rows_of(reader,
                "SELECT id FROM individuals WHERE id > ?1 AND ?1 IN (first_parent, second_parent) "
                "ORDER BY fitness DESC LIMIT 24",
                id)}});
  return individual;
}

Json describe_parameters(StudyReader& reader, const Problem& problem, std::size_t offset,
                         bool with_failures) {
  const auto* plotted = problem.as<HasParameters>();
  Json answer{{"id", Json::array()},
              {"fitness", Json::array()},
              {"offset", offset},
              {"limit", parameters_per_page},
              {"total", plotted != nullptr ? plotted->parameter_count() : 0}};
  std::vector<Genome> genomes;
  auto rows = reader.database().query(
      "WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + ? FROM ids LIMIT ?) "
      "SELECT id, fitness, genome FROM (SELECT id FROM ids UNION SELECT ?) "
      "CROSS JOIN individuals USING (id) CROSS JOIN details USING (id) WHERE fitness NOT NULL OR ?",
      reader.database().integer("SELECT max(id) FROM individuals") / scatter_points + 1,
      scatter_points, reader.tally().best.value_or(Population::Member{}).id, with_failures ? 1 : 0);
  while (plotted != nullptr && rows.next()) {
    answer["id"].push_back(rows.integer(0));
    answer["fitness"].push_back(rows.is_null(1) ? Json() : Json(rows.real(1)));
    genomes.push_back(Json::parse(rows.text(2)));
  }
  answer["parameters"] = plotted != nullptr
                             ? plotted->parameters(genomes, offset, parameters_per_page)
                             : Json::array();
  add_effects(answer["parameters"], reader, problem);
  return answer;
}

Json describe_progress(StudyReader& reader, const std::string& role) {
  const auto step_for = [&](std::string_view last) {
    return reader.database().integer(last) / chart_points + 1;
  };
  Json front = Json::array();
  for (const Kept& point : ModelStore(reader.kept(role)).front())
    front.push_back(row_of(reader, point.id));
  // Columns rather than objects: this is the largest answer that a dashboard polls.
  Json sample{{"id", Json::array()},      {"evaluation", Json::array()}, {"seconds", Json::array()},
              {"fitness", Json::array()}, {"quality", Json::array()},    {"cost", Json::array()}};
  auto rows = reader.database().query(
      "WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + ? FROM ids LIMIT ?) "
      "SELECT id, evaluation, seconds, fitness, quality, cost FROM ids CROSS JOIN individuals "
      "USING (id) WHERE fitness NOT NULL AND role = ?",
      step_for("SELECT max(id) FROM individuals"), chart_points, role);
  while (rows.next()) {
    sample["id"].push_back(rows.integer(0));
    sample["evaluation"].push_back(rows.integer(1));
    for (int column = 2; const char* name : {"seconds", "fitness", "quality", "cost"}) {
      sample[name].push_back(rows.is_null(column) ? Json() : Json(rows.real(column)));
      ++column;
    }
  }
  return {
      {"front", front},
      {"sample", sample},
      {"improvements", rows_of(reader,
                               "SELECT id FROM improvements WHERE role = ?1 AND ((SELECT max(step) "
                               "FROM improvements WHERE role = ?1) - step) % ?2 = 0",
                               role, step_for("SELECT max(step) FROM improvements"))}};
}

}  // namespace brood::producer
