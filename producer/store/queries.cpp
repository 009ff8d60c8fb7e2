#include "producer/store/queries.hpp"

namespace brood::producer {
namespace {

/// Its six parameters are those of a `Selection`.
constexpr std::string_view selected =
    "individuals WHERE (?1 IS NULL OR population = ?1) AND (?2 IS NULL OR origin = ?2) "
    "AND CASE ?3 WHEN 'any' THEN 1 WHEN 'kept' THEN id IN kept "
    "WHEN 'failed' THEN fitness IS NULL AND NOT EXISTS (SELECT 1 FROM details "
    "WHERE details.id = individuals.id AND outcome ->> 'struck') ELSE fitness NOT NULL END "
    "AND (?4 IS NULL OR fitness >= ?4) AND (?5 IS NULL OR cost <= ?5) "
    "AND (?6 IS NULL OR role = ?6)";

IndividualRow read_row(const sqlite::Rows& row) {
  const auto real = [&](int column) {
    return row.is_null(column) ? std::nullopt : std::optional(row.real(column));
  };
  std::vector<IndividualId> parents;
  for (const int column : {11, 12}) {
    if (!row.is_null(column)) parents.push_back(row.integer(column));
  }
  return {.id = row.integer(0),
          .evaluation = row.integer(1),
          .seconds = row.real(2),
          .population = row.is_null(3) ? std::nullopt : std::optional(row.integer(3)),
          .population_name = row.is_null(4) ? std::nullopt : std::optional(row.text(4)),
          .origin = origin_named(row.text(5)),
          .role = row.text(6),
          .fitness = real(7),
          .quality = real(8),
          .cost = real(9),
          .is_kept = row.integer(10) != 0,
          .parents = std::move(parents)};
}

/// The rows of the individuals whose ids the query `ids` selects, in that order.
template <class... Values>
std::vector<IndividualRow> select_rows(StudyReader& reader, std::string_view ids,
                                       const Values&... values) {
  const std::string sql = fmt::format(
      "SELECT i.id, evaluation, seconds, population, p.name, origin, role, fitness, quality, cost, "
      "i.id IN kept, first_parent, second_parent FROM ({}) chosen "
      "CROSS JOIN individuals i ON i.id = chosen.id LEFT JOIN populations p ON p.id = population",
      ids);
  std::vector<IndividualRow> all;
  for (auto rows = reader.database().query(sql, values...); rows.next();)
    all.push_back(read_row(rows));
  return all;
}

}  // namespace

std::vector<IndividualId> select_ids(StudyReader& reader, const Selection& selection,
                                     std::int64_t offset, std::int64_t limit) {
  // A column cannot be a bound parameter.
  if (std::ranges::count(Selection::sort_keys, selection.sort_key) == 0)
    throw Misuse("individuals cannot be sorted by {:.60}", selection.sort_key);
  auto rows = reader.database().query(
      fmt::format("SELECT id FROM {} ORDER BY {} {} NULLS LAST, id LIMIT ?8 OFFSET ?7", selected,
                  selection.sort_key, selection.is_descending ? "DESC" : "ASC"),
      selection.population, selection.origin, selection.state, selection.min_fitness,
      selection.max_cost, selection.role, offset, limit);
  std::vector<IndividualId> ids;
  while (rows.next()) ids.push_back(rows.integer(0));
  return ids;
}

std::int64_t count_selected(StudyReader& reader, const Selection& selection) {
  return reader.database().integer(fmt::format("SELECT count(*) FROM {}", selected),
                                   selection.population, selection.origin, selection.state,
                                   selection.min_fitness, selection.max_cost, selection.role);
}

std::optional<IndividualRow> find_row(StudyReader& reader, IndividualId id) {
  std::vector<IndividualRow> rows = select_rows(reader, "SELECT ? AS id", id);
  return rows.empty() ? std::nullopt : std::optional(std::move(rows[0]));
}

std::vector<IndividualRow> fittest_children(StudyReader& reader, IndividualId id, int count) {
  return select_rows(
      reader,
      "SELECT id FROM individuals WHERE id > ?1 AND ?1 IN (first_parent, second_parent) "
      "ORDER BY fitness DESC LIMIT ?2",
      id, count);
}

std::vector<IndividualRow> even_sample(StudyReader& reader, std::int64_t count) {
  const std::int64_t step =
      reader.database().integer("SELECT max(id) FROM individuals") / count + 1;
  return select_rows(
      reader,
      "WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + ? FROM ids LIMIT ?) "
      "SELECT id FROM ids",
      step, count);
}

std::vector<IndividualRow> improvements(StudyReader& reader, const std::string& role,
                                        std::int64_t count) {
  const std::int64_t step =
      reader.database().integer("SELECT max(step) FROM improvements") / count + 1;
  return select_rows(reader,
                     "SELECT id FROM improvements WHERE role = ?1 AND ((SELECT max(step) "
                     "FROM improvements WHERE role = ?1) - step) % ?2 = 0",
                     role, step);
}

std::vector<Population> stored_populations(StudyReader& reader) {
  std::vector<Population> all;
  for (auto rows = reader.database().query(
           "SELECT id, settings, members FROM populations WHERE NOT removed");
       rows.next();) {
    all.push_back({.id = rows.integer(0),
                   .settings = Json::parse(rows.text(1)),
                   .members = Json::parse(rows.text(2))});
  }
  return all;
}

std::vector<PopulationSample> population_samples(StudyReader& reader, PopulationId id) {
  std::vector<PopulationSample> samples;
  for (auto rows =
           reader.database().query("SELECT seconds, size, minimum, median, maximum FROM "
                                   "population_samples WHERE population = ? ORDER BY seconds",
                                   id);
       rows.next();)
    samples.push_back({rows.real(0), rows.integer(1), rows.real(2), rows.real(3), rows.real(4)});
  return samples;
}

}  // namespace brood::producer
