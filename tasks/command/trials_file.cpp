#include "tasks/command/trials_file.hpp"

#include <boost/algorithm/string.hpp>

#include "datasets/tables/table.hpp"
#include "datasets/tables/typed_numbers.hpp"

namespace brood::command {
namespace {

constexpr std::size_t max_rows = 100'000;

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return boost::iequals(text, word); });
}

std::optional<double> number_in_cell(const Table::Row& row, std::size_t column,
                                     const TypedNumbers& numbers) try {
  return numbers.read(row.text(column));
} catch (const Misuse& ambiguity) {
  throw Error("{}: {}", row.place(), ambiguity.what());
}

double required_number(const Table::Row& row, std::size_t column, const std::string& name,
                       const TypedNumbers& numbers) {
  if (const auto number = number_in_cell(row, column, numbers)) return *number;
  throw Error("{}: {} is \"{:.60}\", which is no number", row.place(), name, row.text(column));
}

Json choice_in(const Table::Row& row, std::size_t column, const Parameter& parameter,
               const TypedNumbers& numbers) {
  const std::string_view text = row.text(column);
  if (std::ranges::count(parameter.choices, Json(text)) > 0) return text;
  const auto is_written = [&](const Json& choice) {
    if (choice.is_string()) return boost::iequals(text, choice.get<std::string>());
    if (choice.is_number()) return number_in_cell(row, column, numbers) == choice.get<double>();
    if (choice == true) return is_among(text, {"true", "yes", "on", "1"});
    if (choice == false) return is_among(text, {"false", "no", "off", "0"});
    return choice == Json::parse(text, nullptr, false);
  };
  const auto found = std::ranges::find_if(parameter.choices, is_written);
  if (found != parameter.choices.end()) return *found;
  throw Error("{}: {} is \"{:.60}\", but must be one of {:.200}", row.place(), parameter.name, text,
              to_text(parameter.choices));
}

/// Empty if the file lacks the column, or the row has no value there.
std::optional<std::size_t> filled_column(const Table& table, const Table::Row& row,
                                         const std::string& name) {
  const std::vector<std::string>& names = table.names();
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, column_key(name), column_key);
  const auto column = static_cast<std::size_t>(found - names.begin());
  if (found == names.end() || row.text(column).empty()) return std::nullopt;
  return column;
}

/// Notes and choices among texts say nothing about the file's decimal mark.
TypedNumbers numbers_of(const Table& table, const std::vector<Parameter>& parameters,
                        const Judge& judge) {
  std::vector<std::string> names = judge.metrics();
  for (const Parameter& parameter : parameters) {
    if (std::ranges::any_of(parameter.choices, &Json::is_string)) continue;
    for (std::size_t i = 0; i < parameter.size.value_or(1); ++i)
      names.push_back(parameter.name_of(i));
  }
  TypedNumbers numbers;
  for (const Table::Row& row : table) {
    for (const std::string& name : names) {
      if (const auto column = filled_column(table, row, name)) numbers.learn(row.text(*column));
    }
  }
  return numbers;
}

Genome parameters_in(const Table::Row& row, const Table& table,
                     const std::vector<Parameter>& parameters, const TypedNumbers& numbers) {
  Genome genome = Genome::object();
  for (const Parameter& parameter : parameters) {
    for (std::size_t i = 0; i < parameter.size.value_or(1); ++i) {
      const auto column = filled_column(table, row, parameter.name_of(i));
      if (!column && !parameter.fixed)
        throw Error("{}: {} is missing", row.place(), parameter.name_of(i));
      if (!column) continue;
      (parameter.size ? genome[parameter.name][i] : genome[parameter.name]) =
          parameter.type == Parameter::Type::choice
              ? choice_in(row, *column, parameter, numbers)
              : Json(required_number(row, *column, parameter.name_of(i), numbers));
    }
  }
  return genome;
}

std::optional<Outcome> outcome_in(const Table::Row& row, const Table& table, const Judge& judge,
                                  const TypedNumbers& numbers) {
  Json metrics = Json::object();
  for (const std::string& name : judge.metrics()) {
    const auto column = filled_column(table, row, name);
    if (!column) continue;
    if (is_among(row.text(*column), {"failed", "fail", "fell", "fall", "nan"}))
      return Outcome::failure("it failed");
    metrics[name] = required_number(row, *column, name, numbers);
  }
  if (metrics.empty()) return std::nullopt;
  Outcome outcome = judge.of_metrics(metrics);
  for (const std::string& name : judge.metrics()) {
    if (outcome.metrics.empty() && !metrics.contains(name))
      throw Error("{}: {} is missing", row.place(), name);
  }
  return outcome;
}

}  // namespace

std::vector<GivenTrial> read_trials_file(const fs::path& file,
                                         const std::vector<Parameter>& parameters,
                                         const Judge& judge) {
  std::vector<Table::Column> needed;
  for (const Parameter& parameter : parameters) {
    for (std::size_t i = 0; !parameter.fixed && i < parameter.size.value_or(1); ++i)
      needed.emplace_back(parameter.name_of(i));
  }
  // Without this column, results under another name would all pass for points to try.
  needed.emplace_back(judge.objectives().front().metric);
  const Table table(file, needed,
                    "; a file of trials has a column for each parameter, and one for the result");
  const TypedNumbers numbers = numbers_of(table, parameters, judge);
  std::vector<GivenTrial> trials;
  for (const Table::Row& row : table) {
    if (trials.size() == max_rows)
      throw Error("{} has more than {} trials", file.string(), max_rows);
    trials.push_back(
        {parameters_in(row, table, parameters, numbers), outcome_in(row, table, judge, numbers)});
  }
  return trials;
}

}  // namespace brood::command
