// The family of problems whose genomes are graphs with innovation numbers, as EXAMM needs them.
#pragma once

#include <fmt/ranges.h>

#include "tasks/contract/families/weights.hpp"

namespace brood {

/// Says how to make a child. A plan can travel in the child's place, for a worker to carry out.
struct BreedingPlan {
  static bool is_one(const Genome& genome) { return genome.contains("parents"); }
  Json to_json() && {
    Json json{{"class", residue}, {"mutations", mutations}};
    json["parents"] = std::move(parents);
    return json;
  }
  /// As `to_json`, for parents that are text.
  std::string text_with(const std::vector<std::string_view>& texts) const {
    return fmt::format(R"({{"class":{},"mutations":{},"parents":[{}]}})", residue, mutations,
                       fmt::join(texts, ","));
  }

  Json::array_t parents;  // None for a first graph, or two with the fitter first.
  int mutations = 0;
  /// The congruence class of the innovation numbers of the child's new parts. Each child has its
  /// own.
  std::int64_t residue = 0;
};

/// Evaluating a graph trains its weights, so the outcome's genome takes the candidate's place.
class GraphProblem : public WeightsProblem {
 public:
  /// Takes a `BreedingPlan` as JSON.
  virtual Genome breed(const Json& plan, Random& random) const = 0;
  /// Counts the nodes and edges.
  virtual std::size_t parts_of(std::string_view genome_text) const = 0;
  /// A graph that a simple method has fitted to the training data, if there is any.
  virtual std::optional<Genome> fitted_graph() const = 0;
  /// Throws if the genome that an evaluator sent back is unfit to breed from.
  virtual void check_rewritten(std::string_view genome_text) const = 0;
};

}  // namespace brood
