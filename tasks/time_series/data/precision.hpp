// Whether an exported model must take and give doubles.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"
#include "tasks/time_series/data/recordings.hpp"

namespace brood::series {

/// True if floats, which near 10,000,000 lie a whole unit apart, cannot hold some column's changes.
/// `scaled_error` is the mean squared error of a good forecast, scaled as targets are.
bool needs_doubles(const datasets::Recordings& source, const Columns& columns, double scaled_error);

}  // namespace brood::series
