// A blocking HTTP client that keeps its connection, for one thread at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "common/http/message.hpp"

namespace brood::http {

/// The server gave no answer, or the caller asked to stop. Trying again may work.
class NetworkError : public Error {
 public:
  using Error::Error;
};

/// Where a server is, and what lets us in.
struct Endpoint {
  /// A password in the URL serves as the token if `token` is empty.
  static Endpoint parse(std::string_view url, std::string token);

  /// Without the token, so it may be shown.
  std::string url() const;

  bool tls = false;
  std::string host;
  std::uint16_t port = 80;
  std::string path_prefix;
  std::string token;
  /// Certificates in PEM to trust, besides the system's.
  std::filesystem::path ca_file = {};
};

struct Call {
  std::string_view method;
  std::string path;
  std::string body = {};
  /// In place of `body`: a file to stream.
  std::filesystem::path file = {};
  /// If set, takes the body of a successful response piece by piece.
  std::function<void(std::string_view)> receive = {};
  /// How long the server may wait before it answers.
  Seconds wait{0};
  /// How long, beyond that, the connection may stay silent.
  Seconds patience{30};
  std::stop_token stop = {};
  Fields headers = {};
};

class Client {
 public:
  explicit Client(Endpoint endpoint);
  ~Client();

  /// Gives the body of the response. Throws `StatusError` for a status of 300 or more, and a plain
  /// `Error` for a certificate that does not verify.
  std::string send(const Call& call);
  /// Gives any status with its body.
  std::pair<int, std::string> exchange(const Call& call);

 private:
  class Channel;
  Endpoint endpoint_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace brood::http
