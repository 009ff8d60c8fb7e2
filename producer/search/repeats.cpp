#include "producer/search/repeats.hpp"

namespace brood::producer {
namespace {

std::size_t key_of(const Candidate& candidate) {
  return std::hash<std::string>()(candidate.role + candidate.genome.text());
}

}  // namespace

bool Repeats::note_asked(IndividualId id, const Candidate& candidate) {
  const bool is_new = known_.try_emplace(key_of(candidate), id).second;
  if (is_new) in_flight_[id] = key_of(candidate);
  return is_new;
}

void Repeats::answer(Candidate repeat, Algorithm& algorithm, Random& random) {
  const Known& known = known_[key_of(repeat)];
  if (known.has_ended) {
    algorithm.tell(known.id, std::move(repeat), known.fitness, random);
  } else {
    waiting_.push_back(std::move(repeat));
  }
}

void Repeats::note_result(IndividualId id, const Candidate& candidate,
                          std::optional<double> fitness) {
  const Known known{.id = id, .has_ended = true, .fitness = fitness};
  known_[key_of(candidate)] = known;
  // One that was over a limit on time has been shrunk since it was asked for.
  if (const auto asked = in_flight_.extract(id)) known_[asked.mapped()] = known;
}

void Repeats::answer_waiting(Algorithm& algorithm, Random& random) {
  for (Candidate& repeat : std::exchange(waiting_, {}))
    answer(std::move(repeat), algorithm, random);
}

}  // namespace brood::producer
