#include "tasks/contract/episodes_task.hpp"

namespace brood {

MeanReturn MeanReturn::of(std::span<const double> returns) {
  const auto count = static_cast<double>(returns.size());
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / count;
  double squares = 0;
  for (const double one : returns) squares += (one - mean) * (one - mean);
  return {.mean = mean, .error = count > 1 ? std::sqrt(squares / (count - 1) / count) : 0};
}

Outcome Episodes::outcome() const {
  constexpr std::size_t fewest_for_interval = 8;
  if (!error.empty() || returns.empty()) return Outcome::failure(error);
  const auto [mean, standard_error] = MeanReturn::of(returns);
  if (!std::isfinite(mean + standard_error))
    return Outcome::failure("its mean return is not a finite number");
  Outcome outcome{.fitness = mean,
                  .metrics = {{"return", mean}, {"episodes", returns.size()}, {"steps", steps}}};
  if (returns.size() < fewest_for_interval) return outcome;
  // The first terms of the series for the 97.5% point of Student's distribution.
  const auto freedom = static_cast<double>(returns.size() - 1);
  const double margin = (1.96 + 2.372 / freedom + 2.823 / freedom / freedom) * standard_error;
  outcome.metrics.update({{"low", mean - margin}, {"high", mean + margin}});
  return outcome;
}

std::string describe_test_return(const Json& metrics) {
  return fmt::format(
      "Its mean return on {} test seeds is {:.5g}, and with 95% confidence {:.5g} to {:.5g}.\n",
      test_episodes, metrics.at("return").get<double>(), metrics.at("low").get<double>(),
      metrics.at("high").get<double>());
}

}  // namespace brood
