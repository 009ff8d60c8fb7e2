#include "worker/offered_types.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/log.hpp"

namespace brood::worker {
namespace {

wire::Fault version_fault(const wire::Offer& offer) {
  wire::Fault fault{.types = offer.types,
                    .cause = fmt::format("it is brood {}, and its router is of an earlier version; "
                                         "install the same version on both",
                                         offer.version)};
  for (const std::string& type : offer.unversioned) std::erase(fault.types, type);
  return fault;
}

}  // namespace

OfferedTypes::OfferedTypes(wire::Offer whole)
    : whole_(std::move(whole)), offer_(std::make_shared<wire::Offer>(whole_)) {}

std::shared_ptr<const wire::Offer> OfferedTypes::offer() const {
  const std::scoped_lock lock(mutex_);
  return offer_;
}

void OfferedTypes::set_self_test_faults(std::vector<wire::Fault> faults) {
  const std::scoped_lock lock(mutex_);
  self_test_faults_ = std::move(faults);
  update();
}

void OfferedTypes::set_router_version(const std::string& version) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(router_separates_versions_, !version.empty()) == !version.empty()) return;
  update();
  const wire::Fault fault = version_fault(whole_);
  if (version.empty() && !fault.types.empty()) {
    log::warn("worker {} takes no tasks of {}, as {}", whole_.name, fmt::join(fault.types, ", "),
              fault.cause);
  }
}

void OfferedTypes::update() {
  const auto offer = std::make_shared<wire::Offer>(whole_);
  offer->faults = self_test_faults_;
  if (const wire::Fault fault = version_fault(whole_);
      !router_separates_versions_ && !fault.types.empty())
    offer->faults.push_back(fault);
  for (const wire::Fault& fault : offer->faults) {
    for (const std::string& type : fault.types) std::erase(offer->types, type);
  }
  offer_ = offer;
}

}  // namespace brood::worker
