// How a round travels: as a task of the problem's type, whose result names the blob of a change.
#pragma once

#include "common/wire.hpp"
#include "producer/search/training.hpp"

namespace brood::producer {

wire::TaskSpec encode_round(const Round& round, const Definition& definition, const Roles& roles);

struct RoundEnd {
  std::optional<Learned> learned = {};   // Empty if the round has failed.
  std::optional<std::string> blob = {};  // That the router may now drop.
};

/// Downloads the change of a round that is done or has failed, into `files`. Logs a failure.
RoundEnd decode_round(const wire::TaskStatus& ended, const StartWeights& files, const Fetch& fetch);

}  // namespace brood::producer
