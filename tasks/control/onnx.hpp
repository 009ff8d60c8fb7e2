// One step of a controller as an ONNX file.
#pragma once

#include "tasks/control/control.hpp"

namespace brood::control {

/// From `observation` to `action`, each [batch, values] with one agent's values after another's. A
/// recurrent one also takes `state`, and gives `next_state`.
std::string to_onnx(const Wiring& wiring, const Team& team);

}  // namespace brood::control
