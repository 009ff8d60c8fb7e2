// Steps an exported model through recordings, in the units of the user's files.
#pragma once

#include "tasks/contract/model_use.hpp"
#include "tasks/time_series/verdict.hpp"

namespace brood::series {

class Forecaster {
 public:
  /// Throws if the model is not what its description says.
  explicit Forecaster(const RunnableModel& model);

  const Columns& columns() const { return columns_; }
  datasets::Names input_names() const;
  datasets::Names output_names() const;

  /// For each output. Empty for a model before version 0.5.
  const std::vector<Band>& bands() const { return bands_; }

  /// [row][output]: the forecast that is made from each row of the passage, or NaN in a gap.
  std::vector<double> run(const Passage& passage) const;

 private:
  const RunnableModel& model_;
  Columns columns_;
  std::vector<Band> bands_;
};

}  // namespace brood::series
