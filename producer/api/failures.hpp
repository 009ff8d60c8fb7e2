// Why individuals have failed, and where.
#pragma once

#include "producer/store/reader.hpp"

namespace brood::producer {

/// One line of an error: its first, and its last, where a traceback has the cause.
std::string cause_of(std::string_view error);

/// As `GET /v1/failures` has them.
Json group_failures(StudyReader& reader);

}  // namespace brood::producer
