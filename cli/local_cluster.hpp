// The router and the worker that `brood search` and `serve` run beside their producers, as threads.
#pragma once

#include <future>

#include "router/router.hpp"
#include "worker/worker.hpp"

namespace brood::cli {

class LocalCluster {
 public:
  /// Their files go into `scratch`, which is removed before and after. No worker runs for 0 slots.
  LocalCluster(const fs::path& scratch, const http::ServerOptions& server,
               worker::WorkerOptions worker);

  /// With a router that runs elsewhere.
  LocalCluster(const fs::path& scratch, Routers router, worker::WorkerOptions worker);

  const Routers& router() const { return address_; }
  std::uint16_t port() const { return router_->server().port(); }
  /// Runs `work` until it returns. It is told to stop on `stop`, or when router or worker fail.
  void run(const std::function<void(const std::stop_token&)>& work, const std::stop_token& stop);

 private:
  struct Scratch {
    explicit Scratch(fs::path folder);
    ~Scratch();
    fs::path path;
  };

  Scratch scratch_;
  std::unique_ptr<router::Router> router_;
  Routers address_;
  worker::WorkerOptions worker_;
};

}  // namespace brood::cli
