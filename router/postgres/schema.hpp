// The tables that routers share, in the schema `brood` of a database.
#pragma once

#include <string>

namespace brood::router::postgres {

/// Creates them, or brings them up to this version. Throws if a newer brood has made them.
void migrate(const std::string& url);

}  // namespace brood::router::postgres
