// The router's `/v1` routes as functions, for one thread at a time. Each may be called again
// after an error, and each throws what `http::Client` throws.
#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "common/http/client.hpp"
#include "common/router_status.hpp"

namespace brood {

/// Whether an error will pass by itself, as when the router restarts or its disk is full.
bool is_transient(const std::exception& error);

/// The addresses of routers that share a store. Copies share the choice of the router in use, so a
/// worker's slots and heartbeats move on together.
struct Routers {
  /// `urls` has commas between them.
  static Routers parse(std::string_view urls, const std::string& token,
                       const std::filesystem::path& ca_file = {});
  /// Without tokens, so they may be shown.
  std::string urls() const;

  struct Choice {
    std::atomic<std::size_t> in_use;
    std::atomic<std::size_t> announced;
  };

  std::vector<http::Endpoint> endpoints;
  std::shared_ptr<Choice> choice = std::make_shared<Choice>();
};

/// After a transient error, a call goes on to the next router, until it has tried each.
class RouterClient {
 public:
  /// A request on `stop` ends calls with a `NetworkError`, as does `patience` of silence.
  explicit RouterClient(Routers routers, std::stop_token stop = {}, Seconds patience = Seconds(30));

  std::vector<std::string> submit(const std::vector<wire::TaskSpec>& tasks);
  void cancel(const std::string& id);

  struct Outcomes {
    std::vector<wire::TaskStatus> ended;
    std::vector<std::string> unknown;
    bool is_any_running = false;  // Known only if both lists are empty.
  };
  /// Waits until at least one of the tasks has ended or proves unknown.
  Outcomes outcomes(const std::vector<std::string>& ids, Seconds wait);

  struct Grant {
    std::optional<wire::Lease> lease;
    std::string notice;          // For the worker's user, on why it got none.
    std::string router_version;  // Empty if the router does not keep versions apart.
  };
  Grant lease(const wire::Offer& worker, Seconds wait);
  /// With a `worker`, also takes its next task if one waits.
  std::optional<wire::Lease> report(const wire::Report& report, const wire::Offer* worker);
  /// Gives the leases that no longer hold.
  std::vector<std::string> heartbeat(const wire::Offer& worker,
                                     const std::vector<std::string>& leases);

  /// Does nothing if the router has the blob.
  void upload(const std::string& hash, const std::filesystem::path& file);
  void remove_blob(const std::string& hash);
  void download(const std::string& hash, const std::filesystem::path& file);

  std::vector<wire::QueueStatus> queues();
  std::vector<wire::WorkerStatus> workers();

  std::string get(std::string path);

 private:
  /// `on_start` is called before each try.
  std::string send(http::Call call, const std::function<void()>& on_start = {});

  Routers routers_;
  std::deque<http::Client> clients_;
  std::stop_token stop_;
  Seconds patience_;
};

}  // namespace brood
