// What opening a study asks of its simulator.
#pragma once

#include "common/router_client.hpp"
#include "producer/open/request.hpp"
#include "producer/study/opened_study.hpp"

namespace brood::producer {

/// For a command that has no simulator of its own. It waits for a worker that has one.
AskSimulator simulator_of_workers(Routers router);

/// Adds the survey to a new study's definition, if its problem has a simulator. `earlier` is the
/// data summary of the study that it starts from, or null.
void add_survey(Definition& definition, const StudyRequest& request, const Json& earlier);

/// Throws `Misuse` if this command has a simulator that is not like the study's.
void require_same_simulator(const Definition& stored, const StudyRequest& request);

}  // namespace brood::producer
