// The mean, deviation and skew of some scores.
#pragma once

#include <cmath>
#include <span>

namespace brood::producer {

struct Moments {
  /// Takes two scores at least.
  static Moments of(std::span<const double> scores) {
    const auto count = static_cast<double>(scores.size());
    Moments moments;
    for (const double score : scores) moments.mean += score / count;
    for (const double score : scores)
      moments.deviation =
          std::hypot(moments.deviation, (score - moments.mean) / std::sqrt(count - 1));
    if (moments.deviation == 0) return moments;
    for (const double score : scores)
      moments.skew += std::pow((score - moments.mean) / moments.deviation, 3) / count;
    return moments;
  }

  double mean = 0;
  double deviation = 0;
  double skew = 0;
};

}  // namespace brood::producer
