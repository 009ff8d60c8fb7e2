// Seeded damage to valid input, for the tests of parsers.
#pragma once

#include <string>

#include "common/errors.hpp"
#include "common/random.hpp"

namespace brood {

inline std::string damaged(std::string text, Random& random) {
  constexpr std::string_view telling = "{}[]\",:;\\ \t\r\n-+.eE019tfnNI%='";
  for (int edits = random.between(1, 4); edits > 0 && !text.empty(); --edits) {
    const std::size_t place = random.below(text.size());
    switch (random.below(6)) {
      case 0:
        text.erase(place, random.between(1, 8));
        break;
      case 1:
        text.insert(place, 1, random.pick(telling));
        break;
      case 2:
        text[place] = random.pick(telling);
        break;
      case 3:
        text[place] = static_cast<char>(random.below(256));
        break;
      case 4:
        text.insert(place, text.substr(random.below(text.size()), 12));
        break;
      default:
        if (random.chance(0.2)) text.resize(place);
    }
  }
  return text;
}

struct FuzzCounts {
  int accepted = 0;
  int refused = 0;
};

/// Any exception other than brood's own fails the test, as a sanitizer's report does.
FuzzCounts fuzz(const std::string& valid, int rounds, const auto& parse) {
  Random random(valid.size());
  FuzzCounts counts;
  for (int round = 0; round < rounds; ++round) {
    try {
      parse(damaged(valid, random));
      ++counts.accepted;
    } catch (const Error&) {
      ++counts.refused;
    }
  }
  return counts;
}

}  // namespace brood
