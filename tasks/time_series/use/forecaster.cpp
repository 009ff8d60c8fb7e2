#include "tasks/time_series/use/forecaster.hpp"

#include <cmath>

#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

Forecaster::Forecaster(const RunnableModel& model)
    : model_(model),
      columns_(model.description),
      bands_(model.description.value("bands", std::vector<Band>())) {
  using Sizes = RunnableModel::Sizes;
  const auto is_change_of_nothing = [&](const Columns::Output& output) {
    return output.input >= std::ssize(columns_.inputs);
  };
  if (model.inputs.size() != 2 || model.outputs.size() != 2 || columns_.horizon < 1 ||
      columns_.lead < 0 || (!bands_.empty() && bands_.size() != columns_.outputs.size()) ||
      std::ranges::any_of(columns_.outputs, is_change_of_nothing) ||
      model.inputs[0] != Sizes{static_cast<std::int64_t>(columns_.row_size())} ||
      model.inputs[1].size() != 1 || model.outputs[0] != Sizes{std::ssize(columns_.outputs)})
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

std::vector<double> Forecaster::run(const Passage& passage) const {
  const auto& [recording, rows, stretches] = passage;
  std::vector<double> forecasts;
  std::vector<double> values(columns_.row_size());
  std::vector<double> state(model_.inputs[1][0]);
  for (std::int64_t step = rows.begin - warm_up; step < rows.end; ++step) {
    const std::int64_t row = std::max(step, rows.begin);
    for (std::size_t i = 0; i < columns_.inputs.size(); ++i) {
      const double reading = recording->row(row)[i];
      if (columns_.holds_readings() || !std::isnan(reading)) values[i] = reading;
    }
    if (columns_.clock) {
      const Clock clock = Clock::at(recording->stamps.seconds_at(row).value_or(0));
      values.end()[-2] = clock.hour;
      values.end()[-1] = clock.day;
    }
    auto results = model_.run_doubles({values, std::move(state)}, 1);
    state = std::move(results.at(1));
    if (step >= rows.begin) forecasts.insert(forecasts.end(), results[0].begin(), results[0].end());
  }
  return forecasts;
}

}  // namespace brood::series
