#include "datasets/tables/recordings/spread.hpp"

#include <algorithm>

namespace brood::datasets {
namespace {

/// How unlike `usual` the values are, once they are multiplied by `factor` and shifted.
double unlikeness(const Spread& spread, double factor, double shift, const Spread& usual) {
  const double deviation = factor * spread.deviation();
  return std::abs(factor * spread.mean + shift - usual.mean) / (deviation + usual.deviation()) +
         std::abs(std::log(deviation / usual.deviation()));
}

}  // namespace

Spread Spread::of(const Recording& recording, std::size_t column) {
  Spread spread;
  for (std::int64_t row = 0; row < recording.rows(); ++row) spread.add(recording.row(row)[column]);
  return spread;
}

void Spread::add(double value) {
  if (std::isnan(value)) return;
  const double gap = value - mean;
  mean += gap / ++count;
  squares += gap * (value - mean);
  low = std::min(low, value);
  high = std::max(high, value);
}

bool Spread::may_be_in_other_unit(const Spread& usual) const {
  constexpr double least_count = 30;
  if (std::min(count, usual.count) < least_count || is_constant() || usual.is_constant() ||
      unlikeness(*this, 1, 0, usual) < 2.2)
    return false;
  const double factor = std::hypot(usual.mean, usual.deviation()) / std::hypot(mean, deviation());
  // Machines of one plant differ by a factor of ten in some of their columns.
  if (std::max(factor, 1 / factor) > 20 && unlikeness(*this, factor, 0, usual) < 1) return true;
  const auto by_temperature = [](const Spread& celsius, const Spread& other) {
    return unlikeness(celsius, 1.8, 32, other) < 1 || unlikeness(celsius, 1, 273.15, other) < 1;
  };
  return by_temperature(*this, usual) || by_temperature(usual, *this);
}

}  // namespace brood::datasets
