// A weighted sum of a recording's past and of the clock. Baselines and derived inputs are such
// sums.
#pragma once

#include <vector>

#include "common/json.hpp"

namespace brood::series {

constexpr int hours_of_day = 24;
constexpr int days_of_week = 7;

struct Filter {
  /// An input, scaled. With a delay, it is how far that earlier value lies above the current one.
  struct Term {
    int input = 0;
    int delay = 0;
    double weight = 1;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Term, input, delay, weight)
  };

  static Filter of(int input, int delay) { return {.terms = {{input, delay}}}; }
  /// Adds `other` times `factor`.
  void add(const Filter& other, double factor = 1);
  /// Adds the input's value of `delay` rows ago less its current one, which is nothing for 0.
  void add_difference(int input, int delay, double weight);
  /// The longest delay.
  int reach() const;
  bool reads_clock() const { return !hours.empty() || !days.empty(); }

  std::vector<Term> terms = {};
  /// What is added at each full hour, with straight lines between them. May be empty.
  std::vector<double> hours = {};
  std::vector<double> days = {};  // The same for each day, from Monday.
  double constant = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Filter, terms, hours, days, constant)
};

}  // namespace brood::series
