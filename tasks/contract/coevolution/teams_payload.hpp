// The payload of a task that evaluates a run of one generation's teams. The task only names the
// teams, and the worker assembles them from the pedigree.
#pragma once

#include "common/files.hpp"
#include "common/raw_json.hpp"
#include "tasks/contract/coevolution/pedigree.hpp"

namespace brood::control {

struct TeamsPayload {
  static bool is_one(const raw_json::Object& in) { return in.find("pedigree").has_value(); }
  /// The pedigree points into the text of `in`.
  static TeamsPayload read(const raw_json::Object& in);
  std::string text() const;

  /// Brings `known` to the generation of these teams. `blobs` is the folder of the task's blobs.
  const Pedigree& follow(std::optional<Pedigree>& known, const fs::path& blobs) const;

  Json settings;
  std::int64_t first_ticket = 0;
  int count = 0;
  std::string_view pedigree_text;
};

/// For a user's evaluator, which knows no pedigrees: the same teams as a `CandidatesPayload`. Any
/// other payload stays as it is.
std::string with_teams_assembled(std::string payload, const fs::path& blobs);

}  // namespace brood::control
