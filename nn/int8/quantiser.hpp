// The one quantiser, whose integers every format then holds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "nn/model.hpp"

namespace brood::nn {

/// Why a network has no form in int8, if so: "it takes no image".
std::optional<std::string> int8_obstacle(const Network& network);

/// The model with `int8` set. Its grids cover what the network gives for the images in `pixels`.
/// Throws `Misuse` if there is an obstacle.
Model quantised(Model model, std::span<const std::uint8_t> pixels);

}  // namespace brood::nn
