// The broker of a router that shares its store: every request is a job on the database, and
// notifications end the long polls.
#pragma once

#include "router/broker.hpp"

namespace brood::router::postgres {

std::unique_ptr<Broker> make_broker(EventLoop& loop, Roster& roster, const std::string& url,
                                    const BrokerOptions& options);

}  // namespace brood::router::postgres
