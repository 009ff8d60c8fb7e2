// Finds after how many rows a column repeats itself.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"

namespace brood::series {

/// The most rows that a model reads back, which bounds its state: two days of minutes.
constexpr int max_reach = 3000;

/// Of a column in the training rows: none, the shortest period, or that and a multiple of it. One
/// that is about a day or a week becomes just that.
std::vector<int> periods_of(const datasets::Recordings& source, std::size_t column);

/// A day or a week in rows. 0 if no stamps tell.
double rows_in(std::chrono::days span, const datasets::Rate& rate);

}  // namespace brood::series
