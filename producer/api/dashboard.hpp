// The server of a study's pages and REST API, on threads of its own.
#pragma once

#include <thread>

#include "common/event_loop.hpp"
#include "common/http/pages.hpp"
#include "common/http/server.hpp"
#include "producer/api/api.hpp"

namespace brood::producer {

class Dashboard {
 public:
  /// Enough for a photograph.
  static constexpr std::size_t max_body_bytes = 16 << 20;

  /// Listens at once, so that a port in use is an error before any study is touched.
  Dashboard(http::ServerOptions options, http::Pages pages);

  /// For a port of 0 it tries the one that belongs to this study's folder, so that a page that is
  /// still open finds a resumed or shown study by itself.
  static std::unique_ptr<Dashboard> for_study(const fs::path& folder, http::ServerOptions options,
                                              http::Pages pages);

  /// Answers for as long as the result lives.
  [[nodiscard]] std::jthread serve(Api& api);
  using Answer = std::function<http::Response(const http::Request&)>;
  /// A handler for which the loop does not wait.
  http::Handler on(SideThread& side, const Answer& answer);
  /// Answers with `routes`, or else with the pages, until `stop`.
  void run(http::Routes routes, const std::stop_token& stop);
  const http::Server& server() const { return server_; }

 private:
  http::Routes page_routes() const;
  http::Response index_page(const http::Request& request) const;
  http::Response log_in(const http::Request& request) const;
  http::Response log_in_with(const std::string& guess) const;

  http::Pages pages_;
  EventLoop loop_;
  http::Server server_;
};

}  // namespace brood::producer
