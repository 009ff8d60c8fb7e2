#include "worker/heartbeats.hpp"

namespace brood::worker {

Heartbeats::Heartbeats(Routers router, const OfferedTypes& offered)
    : router_(std::move(router)),
      offered_(offered),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Heartbeats::Renewal::Renewal(Heartbeats& heartbeats, const wire::Lease& lease)
    : heartbeats_(heartbeats), lease_(lease.id) {
  const std::scoped_lock lock(heartbeats.mutex_);
  heartbeats.leases_.emplace(lease_, lost);
  heartbeats.period_ = lease.heartbeat;
  heartbeats.added_.notify_one();
}

Heartbeats::Renewal::~Renewal() {
  const std::scoped_lock lock(heartbeats_.mutex_);
  heartbeats_.leases_.erase(lease_);
}

void Heartbeats::run(const std::stop_token& stop) {
  // Little patience: a connection that has gone dead must not use up the lease's time.
  RouterClient router(router_, stop, Seconds(3));
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !leases_.empty(); }) && !stop.stop_requested()) {
    const Seconds period = period_;
    added_.wait_until(lock, stop, after(Clock::now(), period), [&] { return period_ < period; });
    std::vector<std::string> held;
    held.reserve(leases_.size());
    for (const auto& [lease, lost] : leases_) held.push_back(lease);
    lock.unlock();
    try {
      held = router.heartbeat(*offered_.offer(), held);
    } catch (const Error&) {
      held.clear();  // The router may be restarting, and then the leases still hold.
    }
    lock.lock();
    for (const std::string& lost : held) {
      if (const auto found = leases_.find(lost); found != leases_.end())
        found->second.request_stop();
    }
  }
}

}  // namespace brood::worker
