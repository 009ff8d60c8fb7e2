// What a worker offers at the moment: its types, less those that it cannot run now.
#pragma once

#include <memory>
#include <mutex>

#include "common/wire.hpp"

namespace brood::worker {

/// For any thread.
class OfferedTypes {
 public:
  explicit OfferedTypes(wire::Offer whole);

  /// With every type, and no faults.
  const wire::Offer& whole() const { return whole_; }
  std::shared_ptr<const wire::Offer> offer() const;

  void set_self_test_faults(std::vector<wire::Fault> faults);
  /// A router that states no version would hand out any producer's tasks, so it is offered only the
  /// types that have no version.
  void set_router_version(const std::string& version);

 private:
  /// The caller holds the mutex.
  void update();

  const wire::Offer whole_;
  mutable std::mutex mutex_;
  std::vector<wire::Fault> self_test_faults_;
  bool router_separates_versions_ = true;
  std::shared_ptr<const wire::Offer> offer_;
};

}  // namespace brood::worker
