// Keeps a worker's leases alive from a thread of its own, whatever its slots and the network do.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "common/router_client.hpp"

namespace brood::worker {

class Heartbeats {
 public:
  Heartbeats(Routers router, wire::Offer worker);

  /// Covers one lease for as long as it lives.
  class Cover {
   public:
    Cover(Heartbeats& heartbeats, const wire::Lease& lease);
    Cover(const Cover&) = delete;
    Cover& operator=(const Cover&) = delete;
    ~Cover();

    /// Stopped once the router says that the lease is lost or its task cancelled.
    std::stop_source lost;

   private:
    Heartbeats& heartbeats_;
    std::string lease_;
  };

 private:
  void run(const std::stop_token& stop);

  Routers router_;
  wire::Offer worker_;
  std::mutex mutex_;
  std::condition_variable_any covered_;
  std::map<std::string, std::stop_source> leases_;
  Seconds period_{1};
  std::jthread thread_;
};

}  // namespace brood::worker
