// The family of problems whose genome is a whole network, with its weights.
#pragma once

#include "nn/model.hpp"
#include "tasks/contract/problem.hpp"

namespace brood {

namespace control {
struct Wiring;
}

/// Which part of the training data a view shall show, if the view shows any.
struct Viewing {
  DataFiles data;
  std::size_t part = 0;
  std::int64_t from = 0;
};

/// Such a genome needs no training to be tested or exported, and is too long to print or compare.
class WeightsProblem : public virtual Problem {
 public:
  /// The model comes with its legend. Empty if the problem's networks cannot be exported.
  virtual std::optional<nn::Model> model_of(const Genome&, const DataFiles&) const {
    return std::nullopt;
  }
  /// Lines that open a report with the figures that matter most. May be empty.
  virtual std::string headline(const Genome&, const DataFiles&) const { return ""; }
  /// How the genome does on cases that the search never saw. Null if there are no such cases.
  virtual Json test_metrics(const Genome& genome, const DataFiles& data) const = 0;
  /// A sentence, if the metrics of a split show that something simpler is as good.
  virtual std::optional<std::string> shortfall(const Json& /*metrics*/,
                                               std::string_view /*split*/) const {
    return std::nullopt;
  }
  /// The data for a picture such as a replay. `name` is one of `ProblemKind::views`.
  virtual Json view(std::string_view /*name*/, const Genome& /*genome*/, const Viewing&) const {
    return nullptr;
  }
  /// How SANE and ESP put a network together. Null unless the networks consist of their neurons.
  virtual const control::Wiring* neuron_wiring() const { return nullptr; }
};

}  // namespace brood
