// Which validation of a leader labels the study's unlabelled images, and whose labels the leader
// then trains on. The widest network is the best teacher, so its labels stay while the leader
// narrows.
#pragma once

#include "producer/search/remaining.hpp"
#include "tasks/contract/outcome.hpp"

namespace brood::producer {

class Teacher {
 public:
  /// For a validation after so many `samples`, of a network with `widening` times its own MACs.
  /// `is_widest` marks the last one before the network narrows.
  bool is_due(std::int64_t samples, double widening, bool is_widest,
              const Remaining& remaining) const {
    // Labelling takes a slot for seconds, and later labels would hardly be trained on.
    constexpr double least_share_of_time = 0.3;
    return widening >= widening_ && remaining.share_of_time >= least_share_of_time &&
           (is_widest || samples >= 2 * samples_);
  }
  void note_asked(std::int64_t samples, double widening) {
    samples_ = samples;
    widening_ = widening;
  }
  /// Takes the labels of a validation's model, unless those so far are from a better one.
  void tell(const Outcome& outcome) {
    const double quality = outcome.tradeoff.value_or(Tradeoff{}).quality;
    if (outcome.taught_data.empty() || quality < quality_) return;
    data_ = outcome.taught_data;
    quality_ = quality;
  }

  /// The blob of the data with those labels. Empty until there are any.
  std::optional<std::string> data() const {
    return data_.empty() ? std::nullopt : std::optional(data_);
  }

 private:
  std::int64_t samples_ = 0;
  double widening_ = 0;
  double quality_ = 0;
  std::string data_;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Teacher, samples_, widening_, quality_, data_)
};

}  // namespace brood::producer
