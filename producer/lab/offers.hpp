// What the form for a new study may offer.
#pragma once

#include "producer/store/definition.hpp"

namespace brood::producer {

/// As `GET /v1/problems` has them.
Json describe_kinds();

/// As `POST /v1/fitting/algorithms` has them. Throws what is wrong with the problem's settings, as
/// far as that shows without any data.
Json describe_fitting_algorithms(const Choice& problem);

}  // namespace brood::producer
