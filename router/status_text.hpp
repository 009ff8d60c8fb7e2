// What a router's status routes say, as tables for a terminal.
#pragma once

#include "common/json.hpp"

namespace brood::router {

std::string status_text(const Json& queues, const Json& workers);

}  // namespace brood::router
