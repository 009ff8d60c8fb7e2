// `brood predict` as a task, so that a dashboard need run no network.
#pragma once

#include "common/json.hpp"

namespace brood::images {

Json predict_picture(const Json& payload);

}  // namespace brood::images
