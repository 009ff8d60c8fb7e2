#include "tasks/string/characters.hpp"
#include "tasks/string/string.hpp"

namespace brood::string {
namespace {

/// DiTEF sends the genome as an array of characters.
Json compare(const Json& genome, const std::string& target_text) {
  const auto text = genome.is_string() ? characters_of(genome.get<std::string>())
                                       : genome.get<std::vector<std::string>>();
  const auto target = characters_of(target_text);
  int correct = 0;
  for (std::size_t i = 0; i < std::min(text.size(), target.size()); ++i)
    correct += text[i] == target[i] ? 1 : 0;
  return {{"correct_characters", correct},
          {"length_difference", std::ssize(text) - std::ssize(target)}};
}

}  // namespace

Evaluation evaluation() {
  return {.candidate =
              [](const Json& genome, std::uint64_t, Assignment& assignment) {
                const Json metrics = compare(genome, assignment.settings.at("target"));
                return Outcome{.fitness = metrics.at("correct_characters").get<int>() -
                                          2 * std::abs(metrics.at("length_difference").get<int>()),
                               .metrics = metrics};
              },
          .plain =
              [](const Json& payload) {
                return compare(payload.at("genome"), payload.at("target_string"));
              }};
}

}  // namespace brood::string
