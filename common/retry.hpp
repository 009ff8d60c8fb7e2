// Calls to the router that go on through its restarts and through outages of the network.
#pragma once

#include <atomic>

#include "common/log.hpp"
#include "common/router_client.hpp"
#include "common/stopping.hpp"

namespace brood {

/// Logs the start and the end of an outage once each, however many threads run into it.
class Outage {
 public:
  /// For a `catch` block: passes on an error that retrying will not cure.
  void note(const Error& error) {
    if (!is_transient(error)) throw;
    if (!ongoing_.exchange(true)) log::warn("{}; trying again until it answers", error.what());
  }
  void end() {
    if (ongoing_.exchange(false)) log::info("the router answers again");
  }

  /// Repeats `call` with growing pauses until it succeeds. False if `stop` came first.
  template <class Call>
  bool retry(const std::stop_token& stop, const Call& call) {
    for (Backoff backoff(longest_pause); !stop.stop_requested(); backoff.wait(stop)) {
      try {
        call();
        end();
        return true;
      } catch (const Error& error) {
        if (!stop.stop_requested()) note(error);
      }
    }
    return false;
  }

 private:
  static constexpr Seconds longest_pause{2};
  std::atomic<bool> ongoing_ = false;
};

}  // namespace brood
