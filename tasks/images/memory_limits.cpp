#include "tasks/images/memory_limits.hpp"

#include <fmt/format.h>

#include "nn/export/c/memory.hpp"

namespace brood::images {

MemoryLimits MemoryLimits::from(const Json& settings, const Json& description) {
  return {.ram = settings.value("max_ram", 0UL),
          .flash = settings.value("max_flash", 0UL),
          .int8 = settings.value("int8", false),
          .max_boxes = nn::max_boxes_in(description)};
}

std::optional<std::string> MemoryLimits::excess_of(const nn::Network& network) const {
  if (!any()) return std::nullopt;
  const auto memory = nn::c::Memory::of(network, int8, max_boxes);
  if (ram > 0 && memory.ram_bytes() > ram)
    return fmt::format("{} bytes of RAM, but max_ram is {}", memory.ram_bytes(), ram);
  if (flash > 0 && memory.weight_bytes > flash)
    return fmt::format("{} bytes of weights, but max_flash is {}", memory.weight_bytes, flash);
  return std::nullopt;
}

Json MemoryLimits::metrics_of(const nn::Network& network) const {
  if (!any()) return Json::object();
  const auto memory = nn::c::Memory::of(network, int8, max_boxes);
  return {{"ram_bytes", memory.ram_bytes()}, {"flash_bytes", memory.weight_bytes}};
}

}  // namespace brood::images
