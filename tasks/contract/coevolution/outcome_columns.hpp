// The outcomes of a run of teams, as columns of numbers. They take far less time to pass on and to
// store than an object for each would.
#pragma once

#include "tasks/contract/outcome.hpp"

namespace brood::control {

struct OutcomeColumns {
  /// Throws unless all are as long.
  static OutcomeColumns from(const Json& json);
  Json to_json() const;

  /// Its metrics must be numbers.
  void add(const Outcome& outcome);
  Outcome at(std::size_t index) const;

  // NaN where a team has none.
  std::vector<double> fitness = {};
  std::map<std::string, std::vector<double>> metrics = {};
};

}  // namespace brood::control
