// How far apart in time the rows of a recording are.
#pragma once

#include <string>

#include "common/json.hpp"

namespace brood::datasets {

struct Rate {
  bool is_known() const { return step > 0; }
  /// False also where either is unknown, or where they count in columns of different names.
  bool differs_from(const Rate& other) const;
  /// Such as `10 min`, or `5 in time_ms`.
  std::string text() const;

  double step = 0;
  std::string column = {};  // Of stamps that are plain numbers. Without one, `step` is in seconds.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Rate, step, column)
};

}  // namespace brood::datasets
