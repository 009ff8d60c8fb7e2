// What each rank held and sent, and how it spent its time.
#pragma once

#include <array>

#include "common/json.hpp"
#include "common/time.hpp"

namespace brood::nn::ranks {

enum class Activity { computing, communicating, idle };
constexpr std::array activity_names{"computing", "communicating", "idle"};

struct Usage {
  using Split = std::array<double, activity_names.size()>;  // Seconds for each activity.

  /// Adds to the end of the timeline.
  void spend(Activity activity, Seconds time);
  double seconds() const { return totals[0] + totals[1] + totals[2]; }
  /// Without the timeline.
  Json summary() const;

  std::int64_t parameters = 0;
  std::int64_t forward_messages = 0;
  std::int64_t backward_messages = 0;
  std::int64_t bytes = 0;
  Split totals{};
  double slice_seconds = 0.001;  // It doubles whenever the timeline has grown too long.
  std::vector<Split> timeline;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Usage, parameters, forward_messages, backward_messages, bytes,
                                 totals, slice_seconds, timeline)
};

std::string usage_table(const std::vector<Usage>& ranks);
std::string timeline_svg(const std::vector<Usage>& ranks);

}  // namespace brood::nn::ranks
