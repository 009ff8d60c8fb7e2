#include "worker/yielding.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace brood::worker {

void lower_priority(int niceness) {
  if (niceness == 0) return;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  std::ofstream("/proc/self/oom_score_adj") << 500;
}

Seconds cpu_time_of_others() {
  // The first line is "cpu USER NICE SYSTEM ...", in ticks.
  std::string label;
  double ticks = 0;
  std::ifstream("/proc/stat") >> label >> ticks;
  return Seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

bool Owner::needs_machine(Time now, Seconds cpu_time) {
  readings_.emplace_back(now, cpu_time);
  while (readings_.size() > 1 && now - readings_[1].first >= window) readings_.pop_front();
  const auto [then, cpu_time_then] = readings_.front();
  const double cores = (cpu_time - cpu_time_then) / std::max<Seconds>(window, now - then);
  if (rules_.above_cores > 0 && cores > rules_.above_cores) last_busy_ = now;
  std::error_code unreadable;
  return (last_busy_ && now - *last_busy_ < rules_.quiet_time) ||
         fs::exists(rules_.file, unreadable);
}

}  // namespace brood::worker
