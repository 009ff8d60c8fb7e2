#include "worker/worker.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <future>

#include "common/crypto.hpp"
#include "common/host.hpp"
#include "common/version.hpp"
#include "worker/self_test.hpp"
#include "worker/slot.hpp"

namespace brood::worker {
namespace {

constexpr Seconds owner_check_period{0.25};

fs::path default_cache() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return fs::path(cache) / "brood";
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache/brood";
  return fs::temp_directory_path() / fmt::format("brood-cache-{}", getuid());
}

int slot_memory_mb(const WorkerOptions& options) {
  if (options.memory_budget_mb == 0)
    return options.memory_mb > 0 ? options.memory_mb : available_memory_mb() / options.slots;
  const int share = options.memory_budget_mb / options.slots;
  if (share == 0 || options.memory_mb > share) {
    throw Misuse("--memory-budget-mb leaves {} MB for each of {} slots; pass fewer --slots", share,
                 options.slots);
  }
  return options.memory_mb > 0 ? options.memory_mb : share;
}

wire::Offer offer_of(const WorkerOptions& options) {
  wire::Offer offer{
      .id = random_hex(6),
      .name = wire::checked_name(options.name.empty() ? host_name() : options.name, "--name"),
      .version = std::string(version),
      .types = {},
      .slots = options.slots,
      .has = {.cores = options.cores, .memory_mb = slot_memory_mb(options), .gpu = options.gpu}};
  for (const auto& [type, program] : options.programs) {
    offer.types.push_back(wire::checked_name(type, "a task type"));
    if (!program.has_version) offer.unversioned.push_back(type);
  }
  return offer;
}

void announce_faults(const wire::Offer& offer, bool are_fatal) {
  for (const wire::Fault& fault : offer.faults) {
    const std::string text = fmt::format("worker {} takes no tasks of {}, as {}", offer.name,
                                         fmt::join(fault.types, ", "), fault.cause);
    if (are_fatal) throw Error("{}", text);
    log::warn("{}", text);
  }
}

/// Keeps the worker on the router's list, with no types.
void announce_yielding(RouterClient& router, wire::Offer offer) try {
  offer.faults.push_back(
      {.types = std::exchange(offer.types, {}), .cause = "its owner needs the machine"});
  offer.is_yielding = true;
  router.heartbeat(offer, {});
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a yielding worker has no task to lose.
}

/// Runs the slots until one of them fails, or `keep_going` is false. `keep_going` is polled.
void run_slots(SharedBySlots& shared, const std::stop_token& stop,
               const std::function<bool()>& keep_going) {
  const std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
  std::vector<std::future<void>> slots;
  const int count = shared.offered.offer()->slots;
  slots.reserve(count);
  for (int i = 0; i < count; ++i) {
    slots.push_back(std::async(std::launch::async, [&] {
      try {
        Slot(shared, ending.get_token()).run();
      } catch (...) {
        ending.request_stop();
        throw;
      }
    }));
  }
  while (sleep_for(owner_check_period, ending.get_token()) && keep_going()) {
  }
  ending.request_stop();
  for (auto& slot : slots) slot.get();
}

}  // namespace

void run_worker(WorkerOptions options, const std::stop_token& stop) {
  BlobCache cache(options.cache.empty() ? default_cache() : options.cache,
                  static_cast<std::uint64_t>(options.cache_mb) << 20);
  OfferedTypes offered(offer_of(options));
  const SelfTest self_test(offered, options.programs, cache, stop);
  announce_faults(*offered.offer(), options.needs_every_type);
  Heartbeats heartbeats(options.router, offered);
  SharedBySlots shared{.router = std::move(options.router),
                       .programs = options.programs,
                       .offered = offered,
                       .cache = cache,
                       .heartbeats = heartbeats,
                       .one_evaluator_a_slot = options.memory_budget_mb > 0};

  Owner owner(options.yield);
  const auto owner_is_back = [&] {
    return owner.needs_machine(Clock::now(), cpu_time_of_others());
  };
  const auto has_idled = [&] {
    return options.idle_limit_s > 0 && shared.activity.idle_time() > Seconds(options.idle_limit_s);
  };
  while (!stop.stop_requested()) {
    if (has_idled()) return log::info("no task for {} s; leaving", options.idle_limit_s);
    if (owner_is_back()) {
      log::info("giving the slots up while the machine is needed");
      RouterClient router(shared.router, stop, Seconds(1));
      for (int check = 0; owner_is_back() && !has_idled(); ++check) {
        if (check % 3 == 0) announce_yielding(router, *offered.offer());
        if (!sleep_for(owner_check_period, stop)) return;
      }
      if (!has_idled()) log::info("working again");
    } else {
      run_slots(shared, stop, [&] { return !owner_is_back() && !has_idled(); });
    }
  }
}

}  // namespace brood::worker
