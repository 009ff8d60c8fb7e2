#include "common/http/server.hpp"

#include <sys/resource.h>

#include "common/http/connection.hpp"
#include "common/http/sockets.hpp"

namespace brood::http {
namespace {

using boost::asio::ip::tcp;

/// Raises the limit on open files as far as it goes, and gives the connections that then fit.
std::size_t room_for_connections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  // The rest is for files, and for the connections that are being turned away.
  return limit.rlim_cur - limit.rlim_cur / 8;
}

}  // namespace

class Server::Listener {
 public:
  Listener(EventLoop& loop, ServerOptions options, Access::Clients clients)
      : site{.loop = loop, .options = options, .access = Access(options.token, clients)},
        acceptor(loop.context()),
        sweep_(loop),
        retry_(loop) {
    if (!is_loopback(options.host) && options.token.empty()) {
      throw Misuse(
          "listening on {} lets other machines in, so it needs a token. Make one with\n"
          "  export BROOD_TOKEN=$(openssl rand -hex 24)\n"
          "or pass --token-file, and give the same token to every worker and producer",
          options.host);
    }
    site.options.max_connections = std::min(options.max_connections, room_for_connections());
    listen();
    accept();
    sweep_.repeat(std::min(Seconds(1), options.client_timeout / 4), [this] { sweep(); });
  }

  Site site;
  tcp::acceptor acceptor;

 private:
  void listen() {
    const ServerOptions& options = site.options;
    try {
      const std::string host = options.host == "localhost" ? "127.0.0.1" : options.host;
      const tcp::endpoint address =
          *tcp::resolver(site.loop.context())
               .resolve(host, std::to_string(options.port), tcp::resolver::passive)
               .begin();
      acceptor.open(address.protocol());
      acceptor.set_option(tcp::acceptor::reuse_address(true));
      acceptor.bind(address);
      acceptor.listen(1 << 15);
    } catch (const boost::system::system_error& error) {
      throw Error("cannot listen on {} port {}: {}", options.host, options.port,
                  error.code().message());
    }
  }

  void accept() {
    acceptor.async_accept(site.loop.context(), [this](boost::system::error_code error,
                                                      Socket socket) {
      if (error == boost::asio::error::operation_aborted) return;
      // Most likely no descriptor is left, and trying again at once would spin.
      if (error) return retry_.set(Seconds(0.05), [this] { accept(); });
      tune_socket(socket.native_handle());
      std::ignore = socket.non_blocking(true, error);
      const auto connection = std::make_shared<Connection>(site, std::move(socket));
      site.connections.insert(connection);
      if (site.connections.size() > site.options.max_connections) {
        connection->turn_away(problem(503, fmt::format("this server takes {} connections at a time",
                                                       site.options.max_connections)));
      } else {
        connection->start();
      }
      accept();
    });
  }

  void sweep() {
    site.now = Clock::now();
    for (auto next = site.connections.begin(); next != site.connections.end();) {
      const auto connection = *next++;
      connection->enforce_deadline();
    }
  }

  Timer sweep_;
  Timer retry_;
};

Server::Server(EventLoop& loop, ServerOptions options, Access::Clients clients)
    : listener_(std::make_unique<Listener>(loop, std::move(options), clients)) {}

Server::~Server() = default;

void Server::serve(Routes routes) { listener_->site.routes = std::move(routes); }
const Access& Server::access() const { return listener_->site.access; }
std::uint16_t Server::port() const { return listener_->acceptor.local_endpoint().port(); }

std::string Server::url() const {
  const auto address = listener_->acceptor.local_endpoint().address();
  if (!address.is_unspecified()) return make_url(address.to_string(), port());
  return make_url(address.is_v4() ? "127.0.0.1" : "::1", port());
}

std::string make_url(std::string_view host, std::uint16_t port) {
  return host.find(':') == std::string_view::npos ? fmt::format("http://{}:{}", host, port)
                                                  : fmt::format("http://[{}]:{}", host, port);
}

}  // namespace brood::http
