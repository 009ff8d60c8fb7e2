#include "tasks/images/frame_detector/box_loss.hpp"

#include <algorithm>
#include <cmath>

namespace brood::frames {
namespace {

/// A length, and its slopes by the found box's centre and by the logarithm of its side.
struct SlopedLength {
  float value = 0;
  float by_centre = 0;
  float by_side = 0;
};

/// Both boxes along one axis.
struct BoxAxis {
  BoxAxis(float centre, float log_side, float label_centre, float label_side) {
    constexpr float most_log_side = 10;  // Areas then stay finite.
    const float side = std::exp(std::min(log_side, most_log_side));
    const float low = centre - side / 2;
    const float high = centre + side / 2;
    const float label_low = label_centre - label_side / 2;
    const float label_high = label_centre + label_side / 2;
    // Each edge of the found box bounds either the shared part or the hull.
    const float low_is_inner = low > label_low ? 1 : 0;
    const float high_is_inner = high < label_high ? 1 : 0;
    const SlopedLength inner{.value = std::min(high, label_high) - std::max(low, label_low),
                             .by_centre = high_is_inner - low_is_inner,
                             .by_side = (high_is_inner + low_is_inner) * side / 2};
    own = {.value = side, .by_side = side};
    if (inner.value > 0) shared = inner;
    hull = {.value = side + label_side - inner.value,
            .by_centre = -inner.by_centre,
            .by_side = side - inner.by_side};
  }

  SlopedLength own;
  SlopedLength shared;
  SlopedLength hull;
};

}  // namespace

BoxLoss overlap_loss(const BoxOutputs& outputs, const Box& label) {
  const BoxAxis across(outputs[0], outputs[2], label.x, label.width);
  const BoxAxis down(outputs[1], outputs[3], label.y, label.height);
  const float shared = across.shared.value * down.shared.value;
  const float united = across.own.value * down.own.value + label.width * label.height - shared;
  const float hull = across.hull.value * down.hull.value;

  // The slopes of the loss by the three areas.
  const float by_own = shared / (united * united) - 1 / hull;
  const float by_shared = -1 / united - by_own;
  const float by_hull = united / (hull * hull);
  const auto slope = [&](const BoxAxis& axis, const BoxAxis& other, float SlopedLength::* by) {
    return by_own * axis.own.*by * other.own.value +
           by_shared * axis.shared.*by * other.shared.value +
           by_hull * axis.hull.*by * other.hull.value;
  };
  return {.loss = 2 - shared / united - united / hull,
          .gradient = {slope(across, down, &SlopedLength::by_centre),
                       slope(down, across, &SlopedLength::by_centre),
                       slope(across, down, &SlopedLength::by_side),
                       slope(down, across, &SlopedLength::by_side)}};
}

}  // namespace brood::frames
