// One step of a controller as a model, and as a function.
#pragma once

#include "nn/model.hpp"
#include "tasks/control/control.hpp"

namespace brood::control {

/// From `observation` to `action`, each with one agent's values after another's. A recurrent one
/// also takes `state`, and gives `next_state`.
nn::Model model_of(const Wiring& wiring, const Team& team, std::string_view problem);

/// What that model computes, at a fraction of the cost of running it. `state` has a value for each
/// neuron, and is updated in place.
void act(const Wiring& wiring, const Team& team, std::span<const float> observation,
         std::span<float> state, std::span<float> action);

}  // namespace brood::control
