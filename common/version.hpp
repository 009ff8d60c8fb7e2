// The version that brood reports, and that workers declare to a router.
#pragma once

#include <string_view>

namespace brood {

constexpr std::string_view version = "0.5.0";

}  // namespace brood
