// A whole router: its store, its queue and its server.
#pragma once

#include <filesystem>
#include <stop_token>

#include "common/http/server.hpp"
#include "router/blob_store.hpp"
#include "router/broker.hpp"

namespace brood::router {

struct RouterOptions {
  http::ServerOptions server = {.port = 8080};
  BrokerOptions broker = {};
  /// Blobs go into a folder beside it.
  std::filesystem::path store = "./brood-router.db";
};

class Router {
 public:
  /// Listens at once, and answers once `run` is called.
  explicit Router(const RouterOptions& options);

  void run(const std::stop_token& stop);
  const http::Server& server() const { return server_; }

 private:
  EventLoop loop_;
  http::Server server_;
  BlobStore blobs_;
  Broker broker_;
  Timer blob_cleaning_;
  SideThread blob_cleaner_;
};

}  // namespace brood::router
