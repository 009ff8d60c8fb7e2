#include "worker/worker.hpp"

#include <sched.h>
#include <unistd.h>

#include <future>

#include "common/crypto.hpp"
#include "common/host.hpp"
#include "common/version.hpp"
#include "worker/slot.hpp"

namespace brood::worker {
namespace {

fs::path default_cache() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME")) return fs::path(cache) / "brood";
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache/brood";
  return fs::temp_directory_path() / fmt::format("brood-cache-{}", getuid());
}

wire::Offer offer_of(const WorkerOptions& options) {
  const auto machine_mb = static_cast<int>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
  wire::Offer offer{
      .id = random_hex(6),
      .name = wire::checked_name(options.name.empty() ? host_name() : options.name, "--name"),
      .version = std::string(version),
      .types = {},
      .slots = options.slots,
      .has = {.cores = options.cores,
              .memory_mb = options.memory_mb > 0 ? options.memory_mb : machine_mb / options.slots,
              .gpu = options.gpu}};
  for (const auto& [type, command] : options.programs) {
    offer.types.push_back(wire::checked_name(type, "a task type"));
  }
  return offer;
}

}  // namespace

int available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void run_worker(WorkerOptions options, const std::stop_token& stop) {
  const wire::Offer offer = offer_of(options);
  BlobCache cache(options.cache.empty() ? default_cache() : options.cache,
                  static_cast<std::uint64_t>(options.cache_mb) << 20);
  Heartbeats heartbeats(options.router, offer);
  Crew crew{.router = std::move(options.router),
            .programs = std::move(options.programs),
            .offer = offer,
            .cache = cache,
            .heartbeats = heartbeats};

  std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
  std::vector<std::future<void>> slots;
  slots.reserve(offer.slots);
  for (int i = 0; i < offer.slots; ++i) {
    slots.push_back(std::async(std::launch::async, [&] {
      try {
        Slot(crew, ending.get_token()).run();
      } catch (...) {
        ending.request_stop();
        throw;
      }
    }));
  }
  for (auto& slot : slots) slot.get();
}

}  // namespace brood::worker
