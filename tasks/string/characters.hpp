// Text as a list of characters, as Python sees it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace brood::string {

/// Splits UTF-8 into its code points.
inline std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    if (characters.empty() || (byte & 0xc0) != 0x80) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

}  // namespace brood::string
