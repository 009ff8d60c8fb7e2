// Times a network in ONNX Runtime. docs/evaluators.md describes the task.
#pragma once

#include "common/json.hpp"

namespace brood::images {

Json measure_latency(const Json& payload);

}  // namespace brood::images
