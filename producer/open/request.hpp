// What a user asks of a study, in a study file and in flags.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "common/json.hpp"

namespace brood::producer {

/// Budgets are totals over all resumes. The first that is met ends the study.
struct StopConditions {
  /// Sets the conditions that `json` names; null removes one.
  void update(const Json& json);
  Json to_json() const;

  std::optional<double> minutes = {};
  std::optional<std::int64_t> evaluations = {};
  std::optional<double> fitness = {};
};

/// A problem or an algorithm, with its settings.
struct Choice {
  /// Takes `{"name": …, …}` or just the name.
  static Choice from(Json json, std::string_view what);
  Json to_json() const;

  std::string name;
  Json settings = Json::object();
};

/// A population that a new study starts with, in place of the algorithm's own.
struct FirstPopulation {
  std::string role;
  Json settings = Json::object();
  std::map<std::string, Json> genomes = {};  // By the files that they come from.
};

/// What it leaves open comes from the study that it resumes, or else from the defaults.
struct StudyRequest {
  /// Its paths start at `folder`.
  static StudyRequest from_json(const Json& json, const std::filesystem::path& folder);
  static StudyRequest read(const std::filesystem::path& study_file);

  std::optional<Choice> problem = {};
  std::optional<Choice> algorithm = {};
  // Flags override the two above.
  std::optional<std::string> problem_flag = {};
  std::optional<std::string> algorithm_flag = {};
  Json setting_flags = Json::object();  // Of the problem.
  std::string default_problem = {};     // For a new study that names none.
  std::vector<FirstPopulation> first_populations = {};
  StopConditions stop = {};
  std::optional<std::uint64_t> seed = {};
  double timeout_minutes = 120;  // For each task.
  std::filesystem::path data = {};
  std::filesystem::path out = {};
  std::filesystem::path from = {};    // The folder of an earlier study that a new one starts from.
  std::filesystem::path trials = {};  // A CSV file of trials that were run, or are to be.
  Json::array_t to_try = {};          // Parameters.
  bool is_by_hand = false;            // A person asks for trials, and no task goes out.
  bool keeps_data = false;            // Whether that one's training data is mixed into `data`.
};

}  // namespace brood::producer
