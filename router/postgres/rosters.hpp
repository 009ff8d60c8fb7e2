// Each router publishes its workers, so that any of them can list all.
#pragma once

#include "router/postgres/connection.hpp"
#include "router/roster.hpp"

namespace brood::router::postgres {

using Workers = std::map<std::string, WorkerRecord>;

/// They count for a few seconds.
void publish(Connection& database, const std::string& router, const Workers& workers);
/// `own`, and the workers of all other routers.
Workers all_workers(Connection& database, const std::string& router, Workers own);

}  // namespace brood::router::postgres
