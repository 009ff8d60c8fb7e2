// `brood producer` as a child of `brood serve`: the other side of producer/lab/study_process.hpp.
#pragma once

#include "cli/study_flags.hpp"
#include "common/router_client.hpp"

namespace brood::cli {

void run_served(StudyFlags& flags, const Json& orders, const Routers& router,
                const std::string& join_url);

}  // namespace brood::cli
