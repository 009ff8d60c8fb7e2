// The router's `/v1` routes as functions, for one thread at a time. Each may be called again
// after an error, and each throws what `http::Client` throws.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "common/http/client.hpp"
#include "common/wire.hpp"

namespace brood {

/// Whether an error will pass by itself, as when the router restarts or its disk is full.
bool is_transient(const std::exception& error);

class RouterClient {
 public:
  /// A request on `stop` ends calls with a `NetworkError`, as does `patience` of silence.
  explicit RouterClient(http::Endpoint router, std::stop_token stop = {},
                        Seconds patience = Seconds(30));

  std::vector<std::string> submit(const std::vector<wire::TaskSpec>& tasks);
  void cancel(const std::string& id);

  struct Outcomes {
    std::vector<wire::TaskStatus> ended;
    std::vector<std::string> unknown;
  };
  /// Waits until at least one of the tasks has ended or proves unknown.
  Outcomes outcomes(const std::vector<std::string>& ids, Seconds wait);

  std::optional<wire::Lease> lease(const wire::Offer& worker, Seconds wait);
  /// With a `worker`, also takes its next task if one waits.
  std::optional<wire::Lease> report(const wire::Report& report, const wire::Offer* worker);
  /// Gives the leases that no longer hold.
  std::vector<std::string> heartbeat(const wire::Offer& worker,
                                     const std::vector<std::string>& leases);

  /// Does nothing if the router has the blob.
  void upload(const std::string& hash, const std::filesystem::path& file);
  void download(const std::string& hash, const std::filesystem::path& file);

  std::string get(std::string path);

 private:
  std::string send(http::Call call);

  http::Client client_;
  std::stop_token stop_;
  Seconds patience_;
};

}  // namespace brood
