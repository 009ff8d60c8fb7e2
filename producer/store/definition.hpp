// What makes a study the one that it is.
#pragma once

#include "tasks/contract/roles.hpp"

namespace brood::producer {

/// The format of `study.db` that this version writes.
constexpr int study_format = 5;

/// A problem or an algorithm, with its settings.
struct Choice {
  /// Takes `{"name": …, …}` or just the name.
  static Choice from(Json json, std::string_view what);
  Json to_json() const;
  /// Settings that are newer than a stored study get their defaults.
  void add_defaults(const Declaration& declaration);

  std::string name;
  Json settings = Json::object();
};

/// What an individual draws random numbers for.
enum class Draw { breeding, evaluation, selection };

struct Definition {
  static Definition from(const Json& json);
  Json to_json() const;

  const ProblemKind& problem_kind() const;
  Roles make_roles() const { return {problem_kind(), problem.settings, data_summary}; }
  /// The blobs that an evaluation needs.
  std::vector<std::string> training_blobs() const;
  /// An individual draws from generators of its own, so a resume needs no generator's state.
  Random random_for(std::int64_t individual, Draw draw) const {
    return {seed, 3 * static_cast<std::uint64_t>(individual) + static_cast<std::uint64_t>(draw)};
  }
  /// Has 32 bits, which every language reads exactly.
  std::uint64_t evaluation_seed(std::int64_t individual) const {
    return random_for(individual, Draw::evaluation).next() >> 32;
  }

  Choice problem = {};
  Choice algorithm = {};
  std::uint64_t seed = 0;
  int first_format = study_format;  // That the study was made with, or 4 for any up to that.
  // The hashes of the files of its data. Those that it does not have are empty.
  std::string training_hash = {};
  std::string test_hash = {};
  std::string earlier_test_hash = {};
  std::string earlier_model_hash = {};  // Of the best model of the study that it started from.
  std::string unlabelled_digest = {};   // Of the user's files, as `UnlabelledData` gives it.
  std::string fingerprint_hash = {};    // Studies of format 1 have none.
  std::vector<std::string> training_shards = {};
  std::vector<std::string> test_shards = {};
  Json data_summary = {{"notes", Json::array()}};
};

}  // namespace brood::producer
