// Ranks the labels that are most likely wrong. A small detector cannot learn single frames by
// heart, so where it is sure and the labels disagree, they are often at fault, even in its training
// split.
#pragma once

#include "tasks/images/frame_detector/boxes.hpp"
#include "tasks/images/head.hpp"

namespace brood::frames {

class SuspectLabels {
 public:
  enum class Fault {
    missing,
    misplaced,
    wrong_class,
    unconfirmed,  // The model sees nothing there.
  };
  struct Suspect {
    std::size_t frame = 0;
    Fault fault = Fault::missing;
    /// About 1 for a missing label, if the model is as sure as of its good finds of that class.
    double suspicion = 0;
    std::optional<Box> labelled = {};
    std::optional<Box> found = {};
  };

  /// `found` has each frame's boxes, the surest first. The other arguments must outlive the
  /// ranking.
  SuspectLabels(const datasets::ImageSet& frames, const std::vector<std::vector<Box>>& found,
                const std::vector<std::string>& classes);

  /// The likeliest first, as in all forms below.
  Json to_json() const;
  std::string to_csv() const;
  /// The first few, each with its rank before its name.
  void draw(const images::MistakeVisitor& visit) const;

 private:
  void add_frame(std::size_t frame, const std::vector<Box>& found);
  double sureness_of(const Box& found) const { return found.score / good_scores_[found.label]; }

  const datasets::ImageSet& frames_;
  const std::vector<std::string>& classes_;
  std::vector<double> good_scores_;  // By class, as is the next.
  std::vector<double> recalls_;
  std::vector<Suspect> suspects_;
};

}  // namespace brood::frames
