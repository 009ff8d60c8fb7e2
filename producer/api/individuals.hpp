// A study's individuals as the REST API gives them.
#pragma once

#include "common/http/message.hpp"
#include "producer/store/queries.hpp"

namespace brood::producer {

Selection selection_in(const http::Request& request);

Json list_individuals(StudyReader& reader, const Roles& roles, const Selection& selection,
                      std::int64_t offset, std::int64_t limit);
/// Gives the CSV file a piece at a time.
std::function<std::string()> stream_individuals(const StudyFolder& folder,
                                                const Selection& selection);

/// Null if there is none of that id.
Json describe_individual(StudyReader& reader, const Roles& roles, IndividualId id);
/// The parameters and fitness of the best, and of an even sample of the rest.
Json describe_parameters(StudyReader& reader, const Problem& problem, std::size_t offset,
                         bool with_failures);
/// The improvements, the Pareto front and an even sample of the rest, each of bounded size.
Json describe_progress(StudyReader& reader, const std::string& role);

}  // namespace brood::producer
