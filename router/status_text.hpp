// What a router's status routes say, as tables for a terminal.
#pragma once

#include "common/router_status.hpp"

namespace brood::router {

std::string status_text(const std::vector<wire::QueueStatus>& queues,
                        const std::vector<wire::WorkerStatus>& workers);

}  // namespace brood::router
