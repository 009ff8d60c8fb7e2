// What a user asks of a study, in a study file and in flags.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "common/time.hpp"
#include "producer/store/records.hpp"
#include "tasks/contract/families/convolutional.hpp"

namespace brood::producer {

/// Has a simulator's evaluator answer a payload of that task type. Throws what went wrong.
using AskSimulator = std::function<Json(const std::string& type, const Json& payload)>;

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
  std::vector<FirstPopulation> first_populations = {};
  StopConditions stop = {};
  std::optional<std::uint64_t> seed = {};
  double timeout_minutes = 120;  // For each task.
  std::filesystem::path data = {};
  std::filesystem::path unlabelled = {};
  std::filesystem::path out = {};
  std::filesystem::path from = {};    // The folder of an earlier study that a new one starts from.
  std::filesystem::path trials = {};  // A CSV file of trials that were run, or are to be.
  Json::array_t to_try = {};          // Parameters.
  bool is_by_hand = false;            // A person asks for trials, and no task goes out.
  bool keeps_data = false;            // Whether that one's training data is mixed into `data`.
  bool accepts_programs = false;      // Results may come from a further program of the user's.
  /// The names of the programs that this command's own slots run, by task type.
  std::map<std::string, std::string> local_programs = {};
  /// That of `--simulator`, and one that workers have. Either may be empty.
  AskSimulator own_simulator = {};
  AskSimulator other_simulator = {};
  std::string simulator_name = {};  // Of its own, as a worker would name that program.
  /// The command does one step of the study and exits, as `brood ask` does. It waits a moment for
  /// other such commands, and keeps the stop conditions that are met too.
  bool is_one_step = false;
};

}  // namespace brood::producer
