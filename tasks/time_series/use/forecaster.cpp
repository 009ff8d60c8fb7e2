#include "tasks/time_series/use/forecaster.hpp"

#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

Forecaster::Forecaster(const RunnableModel& model) : model_(model), columns_(model.description) {
  using Sizes = RunnableModel::Sizes;
  if (model.inputs.size() != 2 || model.outputs.size() != 2 || columns_.horizon < 1 ||
      model.inputs[0] != Sizes{std::ssize(columns_.inputs)} || model.inputs[1].size() != 1 ||
      model.outputs[0] != Sizes{std::ssize(columns_.outputs)})
    throw Error("{} does not take and give the columns that it describes", model.name);
}

datasets::Names Forecaster::input_names() const {
  datasets::Names names;
  for (const Columns::Input& input : columns_.inputs) names.push_back(input.name);
  return names;
}

datasets::Names Forecaster::output_names() const {
  datasets::Names names;
  for (const Columns::Output& output : columns_.outputs) names.push_back(output.name);
  return names;
}

std::vector<double> Forecaster::run(const datasets::Recording& recording,
                                    datasets::RowRange rows) const {
  std::vector<double> forecasts;
  std::vector<double> state(model_.inputs[1][0]);
  for (std::int64_t row = rows.begin - warm_up; row < rows.end; ++row) {
    const auto values = recording.row(std::max(row, rows.begin)).first(columns_.inputs.size());
    auto results = model_.run_doubles({{values.begin(), values.end()}, std::move(state)}, 1);
    state = std::move(results.at(1));
    if (row >= rows.begin) forecasts.insert(forecasts.end(), results[0].begin(), results[0].end());
  }
  return forecasts;
}

}  // namespace brood::series
