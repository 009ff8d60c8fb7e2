// `max_ram` and `max_flash`, which bound a network as exported C.
#pragma once

#include <optional>

#include "nn/max_boxes.hpp"
#include "nn/network.hpp"

namespace brood::images {

struct MemoryLimits {
  /// From a problem's settings. `max_boxes` is read from a data's summary or a model's description.
  static MemoryLimits from(const Json& settings, const Json& description = Json::object());

  bool any() const { return ram > 0 || flash > 0; }
  /// How a network with its decoding is over a limit, if it is: "70000 bytes of RAM, but max_ram is
  /// 64000".
  std::optional<std::string> excess_of(const nn::Network& network) const;
  /// `ram_bytes` and `flash_bytes`, or nothing without a limit.
  Json metrics_of(const nn::Network& network) const;

  std::size_t ram = 0;  // 0 is no limit.
  std::size_t flash = 0;
  bool int8 = false;
  std::size_t max_boxes = nn::least_max_boxes;
};

}  // namespace brood::images
