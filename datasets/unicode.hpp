// The two ways to spell an umlaut: as one character, or as macOS does, as a letter and two dots.
#pragma once

#include <string>

namespace brood {

/// Unicode's form NFC, in which names are compared. Bytes that are no UTF-8 stay as they are.
std::string composed(const std::string& text);
/// Unicode's form NFD.
std::string decomposed(const std::string& text);

}  // namespace brood
