// Steps an exported model through recordings, in the units of the user's files.
#pragma once

#include "datasets/tables/recordings/recording_file.hpp"
#include "tasks/contract/model_use.hpp"
#include "tasks/time_series/data/recordings.hpp"

namespace brood::series {

class Forecaster {
 public:
  /// Throws if the model is not what its description says.
  explicit Forecaster(const RunnableModel& model);

  const Columns& columns() const { return columns_; }
  datasets::Names input_names() const;
  datasets::Names output_names() const;

  /// [row][output]: the forecast that is made from each of these rows, which start with the inputs.
  /// The state starts afresh.
  std::vector<double> run(const datasets::Recording& recording, datasets::RowRange rows) const;

 private:
  const RunnableModel& model_;
  Columns columns_;
};

}  // namespace brood::series
