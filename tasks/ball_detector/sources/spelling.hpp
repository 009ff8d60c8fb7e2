// What people call their splits and classes.
#pragma once

#include <boost/algorithm/string.hpp>
#include <set>

#include "tasks/ball_detector/sources/sample.hpp"

namespace brood::ball {

/// In lower case, and without spaces, dashes and underscores.
inline std::string plain_name(std::string name) {
  boost::to_lower(name);
  std::erase_if(name, boost::is_any_of("_- "));
  return name;
}

inline std::optional<Split> split_named(const std::string& name) {
  const std::string plain = plain_name(name);
  if (plain == "train" || plain == "training") return Split::train;
  if (plain == "validation" || plain == "val" || plain == "valid") return Split::validation;
  if (plain == "test" || plain == "testing") return Split::test;
  return std::nullopt;
}

inline bool names_balls(const std::string& name, const Reading& reading) {
  static const std::set<std::string> usual{"ball", "balls", "positive", "positives", "pos"};
  const std::string plain = plain_name(name);
  return reading.ball_classes.empty()
             ? usual.contains(plain)
             : std::ranges::count(reading.ball_classes, plain, plain_name) > 0;
}

inline bool names_no_balls(const std::string& name) {
  static const std::set<std::string> usual{"noball",   "noballs",   "notball", "nonball",
                                           "negative", "negatives", "neg"};
  return usual.contains(plain_name(name));
}

}  // namespace brood::ball
