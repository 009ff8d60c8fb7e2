#include "tasks/time_series/model/legend.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

std::string legend_of(const nn::Model& model, const Columns& columns,
                      const std::optional<Calibration>& calibration) {
  std::string text =
      fmt::format("row: {}, as in the files.\n",
                  fmt::join(columns.inputs | std::views::transform(&Columns::Input::name), ", "));
  if (columns.clock) {
    text +=
        "After them come two values from the row's stamp: the hour of the day, such as 13.5 at "
        "13:30, and\n"
        "the day of the week, from 0 on Monday to 6.\n";
  }
  text +=
      fmt::format("forecast: {}, {} ahead.\n",
                  fmt::join(columns.outputs | std::views::transform(&Columns::Output::name), ", "),
                  columns.horizon == 1 ? "one row" : fmt::format("{} rows", columns.horizon));
  if (model.doubles) text += "Both are doubles, as floats cannot hold their changes.\n";
  text += fmt::format(
      "state: zeros at first, and then the last step's next_state. Give the first row {} times "
      "more, to fill it.\n",
      warm_up);
  if (!calibration) return text;

  text += fmt::format("It has {} values, and ",
                      model.network.shape_of(model.network.inputs().back().layer).size());
  text +=
      calibration->settling_rows
          ? fmt::format("needs {} rows to settle; forecasts are less exact until then.\n",
                        *calibration->settling_rows)
          : fmt::format(
                "needs over {} rows to settle; the validation rows are too few to tell how many.\n",
                columns.lead);
  text += fmt::format(
      "Give NaN for a missing reading. It holds its last value for {} rows, and after that the "
      "forecast is NaN.\n",
      datasets::held_rows);
  for (std::size_t output = 0; const Band& band : calibration->bands) {
    text += fmt::format(
        "band of {}: from {:+.6g} to {:+.6g} around the forecast, for {:.0f}% of the values.\n",
        columns.outputs[output++].name, band.low, band.high, 100 * Band::aim);
  }
  return text;
}

}  // namespace brood::series
