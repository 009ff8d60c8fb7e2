// A picture of forecasts against what came.
#pragma once

#include "datasets/images/image.hpp"

namespace brood::series {

struct PlottedColumn {
  std::string name;
  std::vector<double> truths = {};     // A missing one is a NaN.
  std::vector<double> forecasts = {};  // As many.
};

/// A chart for each column, one below the other.
Image plot_forecasts(std::string_view title, const std::vector<PlottedColumn>& columns);

}  // namespace brood::series
