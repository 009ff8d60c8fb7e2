#include "datasets/tables/stamps/runs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "datasets/tables/stamps/time_columns.hpp"

namespace brood::datasets {
namespace {

/// Each keeps a number for every row.
constexpr std::size_t max_run_columns = 6;

using RunStarts = std::vector<std::int64_t>;

bool has_word(const std::string& name, const std::set<std::string>& words) {
  return std::ranges::any_of(words_of_name(name),
                             [&](const std::string& word) { return words.contains(word); });
}

bool names_a_run(const std::string& name) {
  static const std::set<std::string> runs{"episode", "experiment", "run", "trial"};
  std::vector<std::string> words = words_of_name(name);
  std::erase_if(words, [](const std::string& word) {
    return word == "id" || word == "no" || word == "nr" || word == "number" || word == "name";
  });
  return words.size() == 1 && runs.contains(words[0]);
}

/// Empty if a name comes back later, as that of a state does.
RunStarts changes_of_name(const std::vector<double>& names) {
  RunStarts starts;
  std::set<double> ended;
  for (std::int64_t row = 1; row < std::ssize(names); ++row) {
    if (names[row] == names[row - 1]) continue;
    if (ended.contains(names[row])) return {};
    ended.insert(names[row - 1]);
    starts.push_back(row);
  }
  return starts;
}

/// Hours, days and the like start again while time goes on, and so do counters of a few bits.
bool is_full_turn(double span) {
  constexpr std::array turns{12, 24, 28, 29, 30, 31, 52, 53, 60, 256, 365, 366, 1000, 1440, 65'536};
  return std::ranges::any_of(turns, [&](int turn) { return std::abs(span - turn) < 0.25; });
}

/// Empty unless the numbers rise evenly between their new starts.
RunStarts restarts_of_counter(const std::vector<double>& numbers, bool may_turn) {
  std::vector<double> rises;
  for (std::size_t row = 1; row < numbers.size(); ++row) {
    if (numbers[row] > numbers[row - 1]) rises.push_back(numbers[row] - numbers[row - 1]);
  }
  if (rises.empty()) return {};
  const auto middle = rises.begin() + std::ssize(rises) / 2;
  std::ranges::nth_element(rises, middle);
  const double usual = *middle;

  RunStarts starts;
  std::size_t uneven = 0;
  std::size_t turns = 0;
  for (std::int64_t row = 1; row < std::ssize(numbers); ++row) {
    const double step = numbers[row] - numbers[row - 1];
    if (step < 0 && starts_anew(numbers[starts.empty() ? 0 : starts.back()] + usual,
                                numbers[row - 1], numbers[row])) {
      starts.push_back(row);
      if (may_turn && is_full_turn(usual - step)) ++turns;
    } else if (std::abs(step - usual) >= usual / 2) {
      ++uneven;
    }
  }
  return 10 * uneven > numbers.size() || 2 * turns > starts.size() ? RunStarts() : starts;
}

}  // namespace

RunFinder::RunFinder(const Table& table, const Survey& survey, bool has_stamps) {
  static const std::set<std::string> more_counters{
      "counter", "cycle", "cycles", "i", "iter", "iteration", "row", "steps", "timestep"};
  static const std::set<std::string> calendar{"day", "hour", "minute", "ms", "sec", "seq", "week"};
  using Kind = Candidate::Kind;
  for (std::size_t column = 0; column < survey.columns.size(); ++column) {
    if (candidates_.size() == max_run_columns) return;
    const std::string& name = table.names()[column];
    const ColumnSurvey& holds = survey.columns[column];
    if (names_a_run(name)) {
      candidates_.push_back({column, Kind::name});
    } else if (!has_stamps && holds.is_mostly(holds.numbers) && holds.changes > 0 &&
               (may_name_a_counter(name) || has_word(name, more_counters))) {
      candidates_.push_back({column, has_word(name, calendar) ? Kind::calendar : Kind::counter});
    }
  }
}

void RunFinder::add(const Table::Row& row) {
  for (auto& [column, kind, values, names] : candidates_) {
    const std::string_view cell = row.text(column);
    if (kind == Candidate::Kind::name && (names.empty() || names.rbegin()->second != cell))
      names.emplace(std::ssize(values), cell);
    values.push_back(kind == Candidate::Kind::name
                         ? static_cast<double>(std::hash<std::string_view>()(cell))
                         : number_in(cell).value_or(values.empty() ? 0 : values.back()));
  }
}

std::vector<std::int64_t> RunFinder::starts() const {
  std::set<std::int64_t> all;
  for (const auto& [column, kind, values, names] : candidates_) {
    const RunStarts own = kind == Candidate::Kind::name
                              ? changes_of_name(values)
                              : restarts_of_counter(values, kind == Candidate::Kind::calendar);
    if ((std::ssize(own) + 1) * min_rows_of_run <= std::ssize(values))
      all.insert(own.begin(), own.end());
  }
  return {all.begin(), all.end()};
}

std::string RunFinder::name_at(std::int64_t row) const {
  const auto named = std::ranges::max_element(candidates_, {}, [](const Candidate& one) {
    const bool has_runs = std::ssize(one.names) * min_rows_of_run <= std::ssize(one.values);
    return has_runs ? one.names.size() : 0;
  });
  if (named == candidates_.end() || named->names.size() < 2) return "";
  return std::prev(named->names.upper_bound(row))->second;
}

}  // namespace brood::datasets
