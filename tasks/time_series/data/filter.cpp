#include "tasks/time_series/data/filter.hpp"

#include <algorithm>

namespace brood::series {

void Filter::add(const Filter& other, double factor) {
  for (const Term& term : other.terms) {
    const auto own = std::ranges::find_if(
        terms, [&](const Term& one) { return one.input == term.input && one.delay == term.delay; });
    if (own == terms.end()) {
      terms.push_back({term.input, term.delay, factor * term.weight});
    } else {
      own->weight += factor * term.weight;
    }
  }
  for (const auto table : {&Filter::hours, &Filter::days}) {
    std::vector<double>& own = this->*table;
    own.resize(std::max(own.size(), (other.*table).size()));
    for (std::size_t i = 0; const double value : other.*table) own[i++] += factor * value;
  }
  constant += factor * other.constant;
}

void Filter::add_difference(int input, int delay, double weight) {
  if (delay > 0) add(of(input, delay), weight);
}

int Filter::reach() const {
  return terms.empty() ? 0 : std::ranges::max(terms, {}, &Term::delay).delay;
}

}  // namespace brood::series
