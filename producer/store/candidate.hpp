// A genome on its way to being evaluated, with where it came from.
#pragma once

#include "tasks/contract/problem.hpp"

namespace brood::producer {

using IndividualId = std::int64_t;  // From 1, in the order of asking.
using PopulationId = std::int64_t;

/// How a candidate was made. Studies store the names.
enum class Origin {
  // By an algorithm. Its `AlgorithmKind::origins` says what each means there.
  random,
  clone,
  crossover,
  migration,
  import,
  sample,
  model,
  tree,
  assembled,
  lesion,
  fitted,
  within_island,
  across_islands,
  repopulation,
  // By the search around the algorithm.
  hand_made,
  inherited,
  longer,
  narrowed,
  start,
  given,
  earlier,
  confirming,
  untried,
};
std::string_view name_of(Origin origin);
Origin origin_named(std::string_view name);

/// A genome as a tree and as text. Either is made from the other when it is first asked for, as
/// that is slow for a large genome, and some are only ever passed on.
class LazyGenome {
 public:
  LazyGenome(Genome tree = {}) : tree_(std::in_place, std::move(tree)) {}
  static LazyGenome from_text(std::string text);

  const Genome& tree() const;
  const std::string& text() const;
  Genome take_tree() &&;

 private:
  mutable std::optional<Genome> tree_;
  mutable std::optional<std::string> text_;
};

struct Candidate {
  /// The genome of an `assembled` candidate is null. Its ticket names a team in the pedigree.
  LazyGenome genome;
  Origin origin = Origin::random;
  std::optional<PopulationId> population = {};
  std::vector<IndividualId> parents = {};  // At most two.
  std::string role = {};
  std::optional<double> latency_ms = {};  // Once the study has had it timed.
  std::int64_t ticket = 0;                // By which the algorithm knows it again, if it must.
  std::optional<std::string> start = {};  // The blob of the weights that it starts from.
  bool is_trained = false;  // Rounds have trained `start`, which is only to be validated.
  /// In a simulator, the candidates of one heat meet the same seeds. 0 if seeds never change.
  std::int64_t heat = 0;
  /// The blob of the data with a teacher's labels, in place of the study's own.
  std::optional<std::string> taught_data = {};
  bool teaches = false;  // Its model is to label the study's unlabelled images.
};

/// A candidate as it is stored.
std::string stored_text(const Candidate& candidate);
void to_json(Json& json, const Candidate& candidate);
void from_json(const Json& json, Candidate& candidate);

}  // namespace brood::producer
