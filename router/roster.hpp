// Who is connected. A worker counts while it waits for a task or was heard from a moment ago.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "common/wire.hpp"

namespace brood::router {

struct WorkerRecord {
  wire::Offer offer;
  /// DiTEF's workers have no ids, so those that ask for the same types share one record.
  bool anonymous = false;
  Time joined = {};
  Time last_heard = {};
  int polls = 0;
  std::uint64_t finished = 0;
};

class Roster {
 public:
  explicit Roster(Seconds silence) : silence_(silence) {}

  std::shared_ptr<WorkerRecord> greet(wire::Offer offer, bool anonymous, Time now) {
    auto& record = workers_[offer.id];
    if (!record) record = std::make_shared<WorkerRecord>(wire::Offer{}, anonymous, now);
    record->offer = std::move(offer);
    record->last_heard = now;
    return record;
  }

  WorkerRecord* find(const std::string& id) const {
    const auto found = workers_.find(id);
    return found == workers_.end() ? nullptr : found->second.get();
  }

  void drop_silent(Time now) {
    std::erase_if(workers_, [&](const auto& entry) {
      return entry.second->polls == 0 && now - entry.second->last_heard > silence_;
    });
  }

  const std::map<std::string, std::shared_ptr<WorkerRecord>>& workers() const { return workers_; }

 private:
  Seconds silence_;
  std::map<std::string, std::shared_ptr<WorkerRecord>> workers_;
};

}  // namespace brood::router
