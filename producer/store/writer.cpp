#include "producer/store/writer.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <numeric>

#include "common/raw_json.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {

StudyWriter::StudyWriter(const StudyFolder& folder, const Definition& definition)
    : database_(open_study_database(folder, sqlite::Database::Mode::write)),
      definition_(to_text(definition.to_json())) {}

template <class... Values>
void StudyWriter::write(std::string_view sql, const Values&... values) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    if (!std::exchange(in_transaction_, true)) database_.run("BEGIN IMMEDIATE");
    database_.run(sql, values...);
  } catch (const Error&) {
    failure_ = std::current_exception();
    throw;
  }
}

void StudyWriter::open_batch(const Batch& batch) {
  const std::string candidates = raw_json::array_of(
      batch.candidates,
      [](std::string& out, const Candidate& candidate) { out += stored_text(candidate); });
  write("REPLACE INTO batches VALUES (?, ?, ?)", batch.first_id, batch.key, candidates);
}

void StudyWriter::close_batch(const Batch& batch) {
  write("DELETE FROM batches WHERE first_id = ?", batch.first_id);
}

void StudyWriter::add(IndividualId id, const Candidate& candidate, const Outcome& outcome,
                      const Tally& tally, bool with_genome) {
  has_unsampled_individuals_ = true;
  const auto parent = [&](std::size_t i) {
    return i < candidate.parents.size() ? std::optional(candidate.parents[i]) : std::nullopt;
  };
  const auto part = [&](double Tradeoff::* member) {
    return outcome.tradeoff ? std::optional((*outcome.tradeoff).*member) : std::nullopt;
  };
  write("INSERT INTO individuals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", id, tally.evaluations,
        tally.seconds, candidate.population, name_of(candidate.origin), parent(0), parent(1),
        outcome.fitness, part(&Tradeoff::quality), part(&Tradeoff::cost), candidate.role);
  if (outcome.is_in_columns) return;
  write("INSERT INTO details VALUES (?, ?, ?)", id,
        with_genome ? std::string_view(candidate.genome.text()) : "null",
        to_text(outcome.to_json()));
}

void StudyWriter::add_episodes(IndividualId id, std::int64_t steps, const Json& recording) {
  write("INSERT INTO episodes VALUES (?, ?, nullif(?, 'null'))", id, steps, to_text(recording));
}

void StudyWriter::add_columns(IndividualId first_id, std::string_view text) {
  write("INSERT INTO outcome_columns VALUES (?, ?)", first_id, text);
}

void StudyWriter::note_pedigree(IndividualId first_id, std::string_view text) {
  write("REPLACE INTO pedigrees VALUES (?, ?)", first_id, text);
}

void StudyWriter::correct(IndividualId id, const Outcome& outcome) {
  write("UPDATE individuals SET fitness = ? WHERE id = ?", outcome.fitness, id);
  write("UPDATE details SET outcome = ? WHERE id = ?", to_text(outcome.to_json()), id);
  write("DELETE FROM improvements");
  write(
      "INSERT INTO improvements (id, role) SELECT id, role FROM (SELECT *, max(fitness) OVER "
      "(ORDER BY evaluation, id ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS best FROM "
      "individuals WHERE fitness NOT NULL) WHERE best IS NULL OR fitness > best ORDER BY fitness");
}

std::optional<Population::Member> StudyWriter::best() {
  auto rows = database_.query(
      "SELECT id, fitness FROM improvements CROSS JOIN individuals USING (id) ORDER BY step DESC "
      "LIMIT 1");
  if (!rows.next()) return std::nullopt;
  return Population::Member{.id = rows.integer(0), .fitness = rows.real(1)};
}

void StudyWriter::improve(IndividualId id, const std::string& role) {
  write("INSERT INTO improvements (id, role) VALUES (?, ?)", id, role);
}

void StudyWriter::keep(IndividualId id) { write("INSERT INTO kept VALUES (?)", id); }

void StudyWriter::discard(IndividualId id) { write("DELETE FROM kept WHERE id = ?", id); }

/// Samples grow further apart, so a chart of any study has a few thousand at most.
void StudyWriter::sample_if_due(const std::vector<Population>& populations, double seconds) {
  if (!has_unsampled_individuals_ || (last_sample_ && seconds <= *last_sample_ * 1.005 + 0.25))
    return;
  has_unsampled_individuals_ = false;
  last_sample_ = seconds;
  for (const Population& population : populations) {
    const auto& members = population.members;
    if (members.empty()) continue;
    const double median = std::midpoint(members[(members.size() - 1) / 2].fitness,
                                        members[members.size() / 2].fitness);
    write("REPLACE INTO population_samples VALUES (?, ?, ?, ?, ?, ?)", population.id, seconds,
          members.size(), members.back().fitness, median, members.front().fitness);
  }
}

void StudyWriter::commit(const Tally& tally, const std::vector<Population>& populations,
                         const Json& algorithm, const Json& search) {
  sample_if_due(populations, tally.seconds);
  write("UPDATE populations SET removed = 1 WHERE NOT removed");
  for (const Population& population : populations) {
    const std::string members = raw_json::array_of(
        population.members, [](std::string& out, const Population::Member& member) {
          fmt::format_to(std::back_inserter(out), FMT_COMPILE(R"({{"id":{},"fitness":{}}})"),
                         member.id, member.fitness);
        });
    write("REPLACE INTO populations VALUES (?, ?, ?, ?, 0)", population.id,
          population.settings.at("name").get<std::string>(), to_text(population.settings), members);
  }
  write("REPLACE INTO study VALUES (1, ?, ?, ?, ?)", definition_, to_text(tally.to_json()),
        to_text(algorithm), to_text(search));
  write("COMMIT");
  in_transaction_ = false;
}

}  // namespace brood::producer
