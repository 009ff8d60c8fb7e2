// Has a worker run a kept model on one picture.
#pragma once

#include "common/router_client.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {

/// Gives the task's result as JSON text. It waits for a free slot, but not for ever.
std::string predict_on_worker(const StudyFolder& folder, IndividualId id, std::string_view picture,
                              const Routers& router, const std::stop_token& stop);

}  // namespace brood::producer
