#include <cmath>

#include "tasks/summation/summation.hpp"

namespace brood::summation {
namespace {

/// Whole numbers are added exactly for as long as they fit 64 bits.
Json sum(const Json& terms) {
  if (!terms.is_array()) throw Error("summation takes an array of numbers");
  std::int64_t whole = 0;
  double real = 0;
  bool exact = true;
  for (const Json& term : terms) {
    if (!term.is_number()) throw Error("summation takes numbers, not {:.60}", to_text(term));
    real += term.get<double>();
    exact = exact && term.is_number_integer() && term.get<double>() < 0x1p63 &&
            !__builtin_add_overflow(whole, term.get<std::int64_t>(), &whole);
  }
  if (!std::isfinite(real)) throw Error("the sum is too large");
  return exact ? Json(whole) : Json(real);
}

}  // namespace

Evaluation evaluation() {
  return {.candidate =
              [](const Json& genome, std::uint64_t, Assignment&) {
                const Json total = sum(genome);
                return Outcome{.fitness = total.get<double>(), .metrics = {{"sum", total}}};
              },
          .plain = sum};
}

}  // namespace brood::summation
