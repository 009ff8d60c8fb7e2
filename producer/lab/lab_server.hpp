// All of `brood serve` but its router and worker: the folder, the studies and their dashboard.
#pragma once

#include "producer/api/dashboard.hpp"
#include "producer/lab/data_places.hpp"

namespace brood::producer {

struct LabOptions {
  fs::path folder;
  fs::path data_root;
  http::ServerOptions server{.port = 8081};  // With no token, the folder's own is used.
  UnpackingLimits unpacking;
  std::string join_url;  // The router's address for other machines.
  fs::path ca_file;
  // Of `--study`, if the name is not empty.
  std::string study_name;
  Command study_arguments;
};

class LabServer {
 public:
  /// Listens and takes the folder. It sets BROOD_TOKEN, so no other thread may be at work yet.
  LabServer(LabOptions options, http::Pages pages);

  const LabFolder& folder() const { return folder_; }
  std::uint16_t port() const { return dashboard_.server().port(); }
  const std::string& token() const { return options_.server.token; }
  bool has_own_token() const { return has_own_token_; }

  /// Until `stop`. `router_url` is the address for other machines, unless the options have one.
  void run(const Routers& router, const std::string& router_url, const std::stop_token& stop);

 private:
  bool has_own_token_;
  LabOptions options_;
  std::string index_page_;
  Dashboard dashboard_;
  LabFolder folder_;
  DataPlaces data_;
};

}  // namespace brood::producer
