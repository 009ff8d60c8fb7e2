// Whether one model is better than another, or the images cannot tell. Both are scored on the same
// images, so what makes a recording hard for both does not widen the interval.
#pragma once

#include "tasks/images/head.hpp"

namespace brood::images {

struct Comparison {
  struct Difference {
    double first = 0;
    double second = 0;
    /// The 95% interval of `second - first`. Infinite for an error, if the images are too few.
    double low = 0;
    double high = 0;
  };

  /// Both scores are of one list of images. Empty if these `examples` give no headline figure.
  static std::optional<Comparison> of(const Scores& first, const Scores& second,
                                      const Selection& examples);

  /// A few sentences. The arguments name the models.
  std::string verdict(const std::string& first, const std::string& second) const;
  std::string table() const;
  Json to_json(const std::string& first, const std::string& second) const;

  Headline headline;
  std::map<std::string, Difference> metrics = {};  // The headline, and all other shares.
  std::size_t images = 0;
  std::size_t groups = 0;
  bool groups_are_recordings = false;
  /// Such as the AP of a class that only one of the models knows.
  std::vector<std::string> unmatched_metrics = {};
};

}  // namespace brood::images
