#include "producer/store/reader.hpp"

#include "tasks/contract/coevolution/outcome_columns.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"

namespace brood::producer {
namespace {

constexpr std::int32_t study_application_id = 0x62727374;  // "brst"

// `individuals` is narrow, so that sorting and filtering scan little. It has no index, as each
// would cost more at every insert than it saves the dashboard.
constexpr std::array<std::string_view, study_format> study_formats{
    R"(
  CREATE TABLE study (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    definition TEXT NOT NULL, tally TEXT NOT NULL, algorithm TEXT NOT NULL) STRICT;
  CREATE TABLE individuals (
    id INTEGER PRIMARY KEY, evaluation INTEGER NOT NULL, seconds REAL NOT NULL,
    population INTEGER, origin TEXT NOT NULL, first_parent INTEGER, second_parent INTEGER,
    fitness REAL, quality REAL, cost REAL, role TEXT NOT NULL) STRICT;
  CREATE TABLE details (id INTEGER PRIMARY KEY, genome TEXT NOT NULL, outcome TEXT NOT NULL) STRICT;
  CREATE TABLE improvements (step INTEGER PRIMARY KEY, id INTEGER NOT NULL, role TEXT NOT NULL) STRICT;
  CREATE TABLE kept (id INTEGER PRIMARY KEY) STRICT;
  CREATE TABLE batches (first_id INTEGER PRIMARY KEY, key TEXT NOT NULL, candidates TEXT NOT NULL) STRICT;
  CREATE TABLE populations (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, settings TEXT NOT NULL, members TEXT NOT NULL,
    removed INTEGER NOT NULL) STRICT;
  CREATE TABLE population_samples (
    population INTEGER, seconds REAL, size INTEGER NOT NULL,
    minimum REAL NOT NULL, median REAL NOT NULL, maximum REAL NOT NULL,
    PRIMARY KEY (population, seconds)) STRICT, WITHOUT ROWID;
)",
    // Format 2 keeps models, shards and a fingerprint in its folder, and has the same tables.
    "", "ALTER TABLE study ADD COLUMN search TEXT NOT NULL DEFAULT '{}'",
    // A row of these stands for `details` from its id to the next row's.
    R"(
  CREATE TABLE pedigrees (first_id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;
  CREATE TABLE outcome_columns (first_id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;
)",
    // Format 5 also has more in its tally and in the state of its search. Only a study with a
    // simulator has `episodes`, whose `steps` are the study's, once that individual was told.
    "CREATE TABLE episodes (id INTEGER PRIMARY KEY, steps INTEGER NOT NULL, recording TEXT) "
    "STRICT"};
constexpr int first_format_with_pedigrees = 4;

StudyFolder existing(StudyFolder folder) {
  if (!StudyReader::exists(folder)) throw Misuse("{} holds no study", folder.path.string());
  return folder;
}

/// SQLite deletes the log beside an empty database, so such a one is not opened.
bool has_first_commit(const StudyFolder& folder) {
  if (!fs::is_regular_file(folder.database()) || fs::is_empty(folder.database())) return false;
  const bool has_tables = sqlite::Database(folder.database(), sqlite::Database::Mode::read)
                              .integer("SELECT count(*) FROM sqlite_schema") > 0;
  return has_tables && open_study_database(folder, sqlite::Database::Mode::read)
                               .integer("SELECT count(*) FROM study") > 0;
}

}  // namespace

sqlite::Database open_study_database(const StudyFolder& folder, sqlite::Database::Mode mode) {
  sqlite::Database database(folder.database(), mode);
  const bool writes = mode == sqlite::Database::Mode::write;
  std::span<const std::string_view> steps = study_formats;
  if (!writes) {
    const std::size_t format = database.integer("PRAGMA user_version");
    steps = steps.first(std::min(format, steps.size()));
  }
  database.migrate(study_application_id, "the database of a study", steps);
  if (writes) database.use_lasting_log();
  return database;
}

bool StudyReader::exists(const StudyFolder& folder) {
  if (has_first_commit(folder)) return true;
  if (fs::exists(folder.starting())) return false;
  const fs::path database = folder.database();
  const fs::path log = database.string() + "-wal";
  for (const fs::path& remains :
       {database, log, folder.models(), folder.training_data(), folder.test_data()}) {
    if (!fs::exists(remains)) continue;
    const std::string fault =
        remains == database ? "is empty" : fmt::format("is missing beside {}", remains.string());
    throw Error("{} {}; restore it from a copy of the study, or start a new one in another folder",
                database.string(), fault);
  }
  return false;
}

StudyReader::StudyReader(StudyFolder folder)
    : folder_(existing(std::move(folder))),
      database_(open_study_database(folder_, sqlite::Database::Mode::read)) {}

Definition StudyReader::definition() { return Definition::from(stored("definition")); }

Tally StudyReader::tally() { return Tally::from(stored("tally")); }

Json StudyReader::algorithm_state() { return stored("algorithm"); }

Json StudyReader::search_state() { return stored("search"); }

std::vector<Batch> StudyReader::open_batches() {
  std::vector<Batch> batches;
  for (auto rows =
           database_.query("SELECT key, first_id, candidates FROM batches ORDER BY first_id");
       rows.next();) {
    batches.push_back({.key = rows.text(0), .first_id = rows.integer(1)});
    Json::parse(rows.text(2)).get_to(batches.back().candidates);
    if (const auto& start = batches.back().candidates.front().start)
      require_intact(folder_.weights() / *start, *start);
  }
  return batches;
}

std::vector<Kept> StudyReader::kept(const std::string& role) {
  std::vector<Kept> all;
  for (auto rows = database_.query(
           "SELECT id, fitness, quality, cost FROM kept CROSS JOIN individuals USING (id) "
           "WHERE role = ? ORDER BY fitness DESC, id",
           role);
       rows.next();) {
    all.push_back({.id = rows.integer(0), .fitness = rows.real(1)});
    if (!rows.is_null(2)) all.back().tradeoff = {.quality = rows.real(2), .cost = rows.real(3)};
  }
  return all;
}

std::optional<Population::Member> StudyReader::best(const std::string& role) {
  auto rows = database_.query(
      "SELECT id, fitness FROM improvements CROSS JOIN individuals USING (id, role) "
      "WHERE role = ? ORDER BY step DESC LIMIT 1",
      role);
  if (!rows.next()) return std::nullopt;
  return Population::Member{.id = rows.integer(0), .fitness = rows.real(1)};
}

void StudyReader::replay(
    const std::function<void(IndividualId, const Candidate&, const Outcome&)>& visit) {
  for (auto rows = database_.query("SELECT id, origin, population, first_parent, role FROM "
                                   "individuals ORDER BY evaluation");
       rows.next();) {
    const IndividualId id = rows.integer(0);
    const Outcome result = outcome(id).value_or(Outcome{});
    Candidate candidate{.genome = genome(id).value_or(Genome()),
                        .origin = origin_named(rows.text(1)),
                        .role = rows.text(4)};
    if (!rows.is_null(2)) candidate.population = rows.integer(2);
    if (!rows.is_null(3)) candidate.parents = {rows.integer(3)};
    candidate.latency_ms = number_among(result.metrics, "latency_ms");
    visit(id, candidate, result);
  }
}

void StudyReader::visit_latest_and_fittest(
    std::size_t latest, std::size_t fittest,
    const std::function<void(IndividualId, const Genome&, const Outcome&)>& visit) {
  for (auto rows = database_.query(
           "SELECT id, genome, outcome FROM details WHERE id IN ("
           "SELECT * FROM (SELECT id FROM individuals ORDER BY id DESC LIMIT ?) UNION "
           "SELECT * FROM (SELECT id FROM individuals ORDER BY fitness DESC LIMIT ?)) ORDER BY id",
           latest, fittest);
       rows.next();)
    visit(rows.integer(0), Json::parse(rows.text(1)), Outcome::from(Json::parse(rows.text(2))));
}

std::vector<IndividualId> StudyReader::fittest(const std::string& role, int count) {
  std::vector<IndividualId> ids;
  for (auto rows = database_.query("SELECT id FROM individuals WHERE role = ? AND fitness NOT NULL "
                                   "ORDER BY fitness DESC, id LIMIT ?",
                                   role, count);
       rows.next();)
    ids.push_back(rows.integer(0));
  return ids;
}

std::optional<Genome> StudyReader::genome(IndividualId id) {
  std::optional<Genome> genome;
  if (auto rows = database_.query("SELECT genome FROM details WHERE id = ?", id); rows.next())
    genome.emplace(Json::parse(rows.text(0)));
  if (genome && !genome->is_null()) return genome;
  const auto run = run_with("pedigrees", id);
  if (!run) return genome;
  const std::int64_t ticket =
      run->json.at("start").at("first_ticket").get<std::int64_t>() + run->place;
  std::optional<control::Pedigree> pedigree;
  return std::make_optional(control::Pedigree::follow(pedigree, run->json, ticket,
                                                      std::bind_front(&StudyReader::pools, this))
                                .team(ticket)
                                .to_genome());
}

std::optional<Outcome> StudyReader::outcome(IndividualId id) {
  if (auto rows = database_.query("SELECT outcome FROM details WHERE id = ?", id); rows.next())
    return Outcome::from(Json::parse(rows.text(0)));
  const auto run = run_with("outcome_columns", id);
  if (!run) return std::nullopt;
  return control::OutcomeColumns::from(run->json).at(run->place);
}

std::optional<StudyReader::Run> StudyReader::run_with(std::string_view table, IndividualId id) {
  if (database_.integer("PRAGMA user_version") < first_format_with_pedigrees) return std::nullopt;
  auto rows = database_.query(
      fmt::format("SELECT first_id, text FROM {} WHERE first_id <= (SELECT id FROM individuals "
                  "WHERE id = ?) ORDER BY first_id DESC LIMIT 1",
                  table),
      id);
  if (!rows.next()) return std::nullopt;
  return Run{.json = Json::parse(rows.text(1)), .place = id - rows.integer(0)};
}

std::string StudyReader::pools(const std::string& hash) const {
  return read_intact(folder_.pools() / hash, hash);
}

std::string StudyReader::role_of(IndividualId id) {
  auto rows = database_.query("SELECT role FROM individuals WHERE id = ?", id);
  return rows.next() ? rows.text(0) : "";
}

std::optional<Origin> StudyReader::origin_of(IndividualId id) {
  auto rows = database_.query("SELECT origin FROM individuals WHERE id = ?", id);
  return rows.next() ? std::optional(origin_named(rows.text(0))) : std::nullopt;
}

std::int64_t StudyReader::steps_until(IndividualId id) {
  return database_.integer("SELECT max(steps) FROM episodes WHERE id = ?", id);
}

Json StudyReader::recording(IndividualId id) {
  auto rows =
      database_.query("SELECT recording FROM episodes WHERE id = ? AND recording NOT NULL", id);
  return rows.next() ? Json::parse(rows.text(0)) : Json();
}

std::string StudyReader::last_error() {
  return outcome(database_.integer("SELECT max(id) FROM individuals WHERE fitness IS NULL"))
      .value_or(Outcome{})
      .error;
}

const DataFiles& StudyReader::training_data() {
  if (training_data_) return *training_data_;
  const Definition study = definition();
  if (!study.training_hash.empty()) require_intact(folder_.training_data(), study.training_hash);
  for (const std::string& hash : study.training_shards)
    require_intact(folder_.shards() / hash, hash);
  return training_data_.emplace(
      DataFiles{.training = folder_.training_data(), .shards = folder_.shards()});
}

const DataFiles& StudyReader::data() {
  if (data_) return *data_;
  const Definition study = definition();
  DataFiles files = training_data();
  if (!study.test_hash.empty()) {
    require_intact(folder_.test_data(), study.test_hash);
    files.test = folder_.test_data();
  }
  for (const std::string& hash : study.test_shards) require_intact(folder_.shards() / hash, hash);
  return data_.emplace(std::move(files));
}

std::optional<DataFiles> StudyReader::earlier_data() {
  const std::string hash = definition().earlier_test_hash;
  if (hash.empty()) return std::nullopt;
  require_intact(folder_.earlier_test_data(), hash);
  DataFiles files = data();
  files.test = folder_.earlier_test_data();
  return files;
}

std::optional<std::string> StudyReader::kept_file(IndividualId id, const std::string& kind) {
  if (database_.integer("SELECT count(*) FROM kept WHERE id = ?", id) == 0) return std::nullopt;
  const auto hashes = outcome(id).value_or(Outcome{}).files;
  const auto hash = hashes.find(kind);
  if (hash == hashes.end()) return std::nullopt;
  return read_intact(folder_.model_file(id, kind), hash->second);
}

void StudyReader::copy_database_to(const fs::path& file) {
  database_.run("VACUUM INTO ?", file.string());
}

Json StudyReader::stored(std::string_view column) {
  auto rows = database_.query(fmt::format("SELECT {} FROM study", column));
  rows.next();
  return Json::parse(rows.text(0));
}

}  // namespace brood::producer
