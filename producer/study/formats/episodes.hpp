// The tasks of a study whose networks act in a simulator.
#pragma once

#include "producer/study/formats/task_format.hpp"

namespace brood::producer {

/// Without a key and a timeout. `problem` is a `SimulatedProblem`.
wire::TaskSpec encode_episodes(std::vector<EpisodesPayload::Entry> entries,
                               const Definition& definition, const Problem& problem);

/// The metrics from a task that has tested a champion. Null, with a warning, if the test failed.
Json decode_test(const wire::TaskStatus& ended);

}  // namespace brood::producer
