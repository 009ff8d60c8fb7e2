#include "common/http/client.hpp"

#include <poll.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>

#include "common/files.hpp"
#include "common/http/server.hpp"
#include "common/http/sockets.hpp"
#include "common/raw_json.hpp"

namespace brood::http {
namespace {

using Tls = boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>;

constexpr std::size_t max_response_bytes = 256 << 20;

std::string authority_of(const Endpoint& endpoint) {
  return make_url(endpoint.host, endpoint.port).substr(std::string_view("http://").size());
}

boost::asio::ssl::context trusting(const fs::path& ca_file) {
  boost::asio::ssl::context context(boost::asio::ssl::context::tls_client);
  context.set_verify_mode(boost::asio::ssl::verify_peer);
  context.set_default_verify_paths();
  context.add_verify_path("/etc/ssl/certs");  // The default is that of conda's OpenSSL.
  if (!ca_file.empty() && SSL_CTX_load_verify_file(context.native_handle(), ca_file.c_str()) != 1)
    throw Misuse("{} is no file of certificates in PEM", ca_file.string());
  return context;
}

std::string detail_of(const std::string& body, int status) {
  try {
    return raw_json::Object(body).required_text("detail");
  } catch (const Misuse&) {
    return fmt::format("{} {}", status, reason_phrase(status));
  }
}

}  // namespace

Endpoint Endpoint::parse(std::string_view url, std::string token) {
  const std::string full =
      url.find("://") == std::string_view::npos ? fmt::format("http://{}", url) : std::string(url);
  const auto parsed = boost::urls::parse_uri(full);
  const bool tls = parsed && parsed->scheme_id() == boost::urls::scheme::https;
  // The URL may hold a token, so the message does not repeat it.
  if (!parsed || (!tls && parsed->scheme_id() != boost::urls::scheme::http) ||
      parsed->encoded_host().empty() || (parsed->has_port() && parsed->port_number() == 0)) {
    throw Misuse("the router's address must be like http://host:8080 or https://host");
  }
  std::string prefix(parsed->encoded_path());
  while (prefix.ends_with('/')) prefix.pop_back();
  const std::uint16_t usual_port = tls ? 443 : 80;
  return {.tls = tls,
          .host = parsed->host_address(),
          .port = parsed->has_port() ? parsed->port_number() : usual_port,
          .path_prefix = prefix,
          .token = token.empty() ? parsed->password() : std::move(token)};
}

std::string Endpoint::url() const {
  return (tls ? "https://" : "http://") + authority_of(*this) + path_prefix;
}

/// One connection. Asio's blocking calls have no deadlines, so each step runs as an asynchronous
/// one on a private loop.
class Client::Channel {
 public:
  bool usable() {
    // Between calls, anything to read means that the server has hung up.
    pollfd watched{.fd = socket_.native_handle(), .events = POLLIN, .revents = 0};
    return socket_.is_open() && poll(&watched, 1, 0) == 0;
  }

  std::pair<int, std::string> exchange(const Endpoint& endpoint, const Call& call) {
    const std::stop_callback on_stop(call.stop, [this] { context_.stop(); });
    if (!socket_.is_open()) connect(endpoint, call);
    send_request(endpoint, call);
    return receive_response(call);
  }

 private:
  /// The socket, or TLS on top of it, for Asio's and Beast's algorithms.
  template <class Use>
  void with_stream(const Use& use) {
    tls_ ? use(*tls_) : use(socket_);
  }

  template <class Start>
  void await(const Call& call, Seconds timeout, const Start& start) {
    const auto result = std::make_shared<boost::system::error_code>(boost::asio::error::timed_out);
    start([result](boost::system::error_code error, const auto&...) { *result = error; });
    context_.restart();
    if (!call.stop.stop_requested()) context_.run_until(after(Clock::now(), timeout));
    if (*result) throw boost::system::system_error(*result);
  }

  void connect(const Endpoint& endpoint, const Call& call) {
    const auto addresses = boost::asio::ip::tcp::resolver(context_).resolve(
        endpoint.host, std::to_string(endpoint.port),
        boost::asio::ip::tcp::resolver::numeric_service);
    await(call, std::min(call.patience, Seconds(10)),
          [&](auto done) { boost::asio::async_connect(socket_, addresses, done); });
    // While nobody listens on a local port, TCP can connect a socket to itself and block that port.
    if (socket_.local_endpoint() == socket_.remote_endpoint()) {
      socket_.set_option(boost::asio::socket_base::linger(true, 0));
      throw boost::system::system_error(boost::asio::error::connection_refused);
    }
    tune_socket(socket_.native_handle());
    // Probes find only an idle connection dead. This is as long for one with a request on its way.
    const int unanswered_ms = 20'000;
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unanswered_ms,
               sizeof unanswered_ms);
    if (endpoint.tls) start_tls(endpoint, call);
  }

  void start_tls(const Endpoint& endpoint, const Call& call) {
    auto trust = trusting(endpoint.ca_file);
    tls_ = std::make_unique<Tls>(socket_, trust);
    SSL* const session = tls_->native_handle();
    // This takes an address too, and the check of the certificate then looks for that.
    SSL_set1_host(session, endpoint.host.c_str());
    SSL_set_tlsext_host_name(session, endpoint.host.c_str());
    try {
      await(call, call.patience, [&](auto done) { tls_->async_handshake(Tls::client, done); });
    } catch (const boost::system::system_error&) {
      const auto verdict = SSL_get_verify_result(session);
      if (verdict == X509_V_OK) throw;
      throw Error("the certificate of {} does not verify: {}{}", endpoint.url(),
                  X509_verify_cert_error_string(verdict),
                  endpoint.ca_file.empty() ? "; for a private CA, pass --ca-file" : "");
    }
  }

  void write(const Call& call, std::string_view bytes) {
    for (constexpr std::size_t piece = 256 << 10; !bytes.empty();) {
      const auto buffer = boost::asio::buffer(bytes, piece);
      await(call, call.patience, [&](auto done) {
        with_stream([&](auto& stream) { boost::asio::async_write(stream, buffer, done); });
      });
      bytes.remove_prefix(buffer.size());
    }
  }

  void send_request(const Endpoint& endpoint, const Call& call) {
    const Descriptor file = call.file.empty() ? Descriptor() : open_to_read(call.file);
    if (!call.file.empty() && !file) {
      throw Error("cannot read {}: {}", call.file.string(), last_system_error());
    }
    std::string head =
        fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n",
                    call.method, endpoint.path_prefix, call.path, authority_of(endpoint),
                    file ? "application/octet-stream" : "application/json",
                    file ? fs::file_size(call.file) : call.body.size());
    if (!endpoint.token.empty())
      head += fmt::format("Authorization: Bearer {}\r\n", endpoint.token);
    if (call.wait > Seconds(0)) head += fmt::format("Prefer: wait={:.3f}\r\n", call.wait.count());
    for (const auto& [name, value] : call.headers) head += fmt::format("{}: {}\r\n", name, value);
    write(call, head + "\r\n" + call.body);
    for (std::string piece; file && !(piece = read_piece(file)).empty();) write(call, piece);
  }

  std::pair<int, std::string> receive_response(const Call& call) {
    boost::beast::http::response_parser<boost::beast::http::string_body> parser;
    parser.body_limit(call.receive ? std::numeric_limits<std::uint64_t>::max()
                                   : max_response_bytes);
    parser.skip(call.method == "HEAD");
    parser.eager(true);
    buffer_.reserve(64 << 10);
    std::string& body = parser.get().body();
    while (!parser.is_done()) {
      await(call, call.wait + call.patience, [&](auto done) {
        with_stream([&](auto& stream) {
          boost::beast::http::async_read_some(stream, buffer_, parser, done);
        });
      });
      if (call.receive && parser.is_header_done() && parser.get().result_int() == 200) {
        call.receive(body);
        body.clear();
      }
    }
    if (!parser.keep_alive()) socket_.close();
    return {parser.get().result_int(), std::move(body)};
  }

  boost::asio::io_context context_{1};
  boost::asio::ip::tcp::socket socket_{context_};
  std::unique_ptr<Tls> tls_;
  boost::beast::flat_buffer buffer_;
};

Client::Client(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}
Client::~Client() = default;

std::string Client::send(const Call& call) {
  auto [status, body] = exchange(call);
  if (status < 300) return std::move(body);
  throw StatusError(status, "{} answered: {}", endpoint_.url(), detail_of(body, status));
}

std::pair<int, std::string> Client::exchange(const Call& call) {
  // Only a call that ends well gives the channel back; any other leaves it in an unknown state.
  auto channel = channel_ && channel_->usable() ? std::move(channel_) : std::make_unique<Channel>();
  try {
    auto answer = channel->exchange(endpoint_, call);
    channel_ = std::move(channel);
    return answer;
  } catch (const boost::system::system_error& error) {
    throw NetworkError("cannot reach {}: {}", endpoint_.url(), error.code().message());
  }
}

}  // namespace brood::http
