// The payload and the result of a task that evaluates a study's candidates. The producer and the
// evaluators both go through these; docs/evaluators.md describes them for users' own evaluators.
#pragma once

#include "common/raw_json.hpp"
#include "tasks/contract/outcome.hpp"

namespace brood {

struct CandidatesPayload {
  struct Entry {
    std::uint64_t seed = 0;
    std::string_view genome_text;
  };

  static bool is_one(const raw_json::Object& in) { return in.find("candidates").has_value(); }
  /// The genomes point into the text of `in`.
  static CandidatesPayload read(const raw_json::Object& in);
  std::string text() const;

  Json settings;          // The problem's, for one role.
  std::string data = {};  // The hash of the training data, if there is any.
  KeepRule keep = {};
  // Only a task of one candidate has these four.
  std::optional<double> latency_ms = {};
  std::optional<std::string> start = {};  // The hash of the model whose weights to start from.
  bool is_trained = false;  // `start` is the candidate's own model, and is only to be validated.
  bool teaches = false;     // The model also labels the data's unlabelled images.
  std::vector<Entry> candidates = {};
};

struct CandidatesResult {
  /// Throws for a result that makes no sense.
  static CandidatesResult read(std::string_view text);
  std::string text() const;

  std::vector<Outcome> outcomes = {};
  std::optional<double> seconds = {};  // That the evaluator spent.
};

}  // namespace brood
