// Keeps a worker's leases alive from a thread of its own, whatever its slots and the network do.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "common/router_client.hpp"
#include "worker/offered_types.hpp"

namespace brood::worker {

class Heartbeats {
 public:
  Heartbeats(Routers router, const OfferedTypes& offered);

  /// Renews one lease until the `Renewal` is destroyed.
  class Renewal {
   public:
    Renewal(Heartbeats& heartbeats, const wire::Lease& lease);
    Renewal(const Renewal&) = delete;
    Renewal& operator=(const Renewal&) = delete;
    ~Renewal();

    /// Stopped once the router says that the lease is lost or its task cancelled.
    std::stop_source lost;

   private:
    Heartbeats& heartbeats_;
    std::string lease_;
  };

 private:
  void run(const std::stop_token& stop);

  Routers router_;
  const OfferedTypes& offered_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::map<std::string, std::stop_source> leases_;
  Seconds period_{1};
  std::jthread thread_;
};

}  // namespace brood::worker
