// An HTTP/1.1 server on an event loop, on which every read has a size limit and a deadline.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "common/event_loop.hpp"
#include "common/http/access.hpp"
#include "common/http/routes.hpp"

namespace brood::http {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  // 0 takes a free one.
  std::string token = {};
  std::size_t max_body_bytes = 32 << 20;
  std::uint64_t max_upload_bytes = std::uint64_t{16} << 30;
  std::size_t max_connections = 20'000;
  /// For a whole header, and for each 64 KiB of a body in either direction.
  Seconds client_timeout{20};
  Fields common_headers = {};
};

class Server {
 public:
  /// Throws if it cannot listen, or would listen beyond loopback without a token.
  Server(EventLoop& loop, ServerOptions options, Access::Clients clients);
  ~Server();

  /// Call once, before the loop runs.
  void serve(Routes routes);

  const Access& access() const;
  std::uint16_t port() const;
  /// An address at which this machine reaches the server.
  std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

/// `http://host:port`, with brackets around an IPv6 address.
std::string make_url(std::string_view host, std::uint16_t port);

}  // namespace brood::http
