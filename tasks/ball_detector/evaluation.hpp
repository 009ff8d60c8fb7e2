// Evaluates a study's detectors by training them.
#pragma once

#include "tasks/evaluation.hpp"
#include "tasks/nn/engine.hpp"

namespace brood::ball {

Evaluation evaluation(nn::EngineChoice engine);

}  // namespace brood::ball
