// A problem whose genomes are graphs with innovation numbers, as EXAMM needs them.
#pragma once

#include <fmt/ranges.h>

#include "tasks/contract/problem.hpp"

namespace brood {

/// Says how to make a child. It can travel in the child's place, for a worker to carry out.
struct Order {
  static bool is_one(const Genome& genome) { return genome.contains("parents"); }
  Json to_json() && {
    Json json{{"class", residue}, {"mutations", mutations}};
    json["parents"] = std::move(parents);
    return json;
  }
  /// The same, for parents that are text.
  std::string text_with(const std::vector<std::string_view>& texts) const {
    return fmt::format(R"({{"class":{},"mutations":{},"parents":[{}]}})", residue, mutations,
                       fmt::join(texts, ","));
  }

  Json::array_t parents;  // None for a first graph, or two with the fitter first.
  int mutations = 0;
  /// The congruence class of its new parts' innovation numbers. No other child has it.
  std::int64_t residue = 0;
};

class GraphProblem : public Problem {
 public:
  /// Takes an `Order` as JSON.
  virtual Genome breed(const Json& order, Random& random) const = 0;
  /// Its nodes and edges.
  virtual std::size_t parts_of(std::string_view genome_text) const = 0;
  /// One that a simple method has fitted to the training data, if there is any.
  virtual std::optional<Genome> fitted_graph() const = 0;
};

}  // namespace brood
