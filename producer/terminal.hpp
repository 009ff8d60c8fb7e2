// What a terminal shows of a study: its progress, and its result.
#pragma once

#include "producer/archive.hpp"
#include "producer/cluster.hpp"
#include "producer/study.hpp"

namespace brood::producer {

std::string progress_line(const Study::Status& status, const Cluster::Load& load);

/// What `--json` prints.
Json summarise(Archive& archive);
/// The same for a reader. `summary` may also have `test`, the best one's figures on the test split.
std::string describe_result(Archive& archive, const Json& summary);

/// A word as a shell must be given it.
std::string shell_word(const std::string& word);

}  // namespace brood::producer
