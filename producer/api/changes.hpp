// What differs between a parent's genome and its child's.
#pragma once

#include "common/json.hpp"

namespace brood::producer {

/// A list of `{"gene", "from", "to"}`. What was added has no `from`, and what was removed no `to`.
Json changes_between(const Json& parent, const Json& child);

}  // namespace brood::producer
