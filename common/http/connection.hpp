// One client of the server: reads its requests in turn, and notices at once when it leaves.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <memory>
#include <optional>
#include <unordered_set>

#include "common/http/request_parser.hpp"
#include "common/http/server.hpp"

namespace brood::http {

class Connection;
using Socket =
    boost::asio::ip::tcp::socket::rebind_executor<boost::asio::io_context::executor_type>::other;

/// What the connections of one server share.
struct Site {
  EventLoop& loop;
  ServerOptions options;
  Access access;
  Routes routes = {};
  std::unordered_set<std::shared_ptr<Connection>> connections = {};
  /// Time to the nearest sweep, which is close enough for deadlines and saves reading the clock.
  Time now = Clock::now();
  SideThread disk{1};
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, Socket socket);

  void start();
  /// Answers without reading a request, and closes.
  void turn_away(Response response);
  void enforce_deadline();

 private:
  enum class Phase { header, body, uploading, handling, writing, draining, closed };
  class Pending;

  void read();
  void on_read(std::size_t size);
  void parse();
  void on_header();
  void check_body_size(std::uint64_t size) const;
  void on_body();
  void pass_to_upload();
  void respond(Response response);
  std::string head_of(const Response& response) const;
  void write(std::string bytes);
  void write_rest();
  void on_written();
  void allow(Seconds time) { deadline_ = after(site_.now, time); }
  void close();

  Site& site_;
  Socket socket_;
  Phase phase_ = Phase::header;
  Time deadline_;

  std::vector<char> buffer_;
  bool reading_ = false;
  bool parsing_ = false;
  std::string input_;  // Read, but not yet parsed.
  std::unique_ptr<RequestParser> parser_;
  std::uint64_t body_milestone_ = 0;
  const Route* route_ = nullptr;
  std::shared_ptr<Upload> upload_;
  std::weak_ptr<Pending> pending_;

  bool keep_alive_ = false;
  std::string output_;
  std::size_t written_ = 0;
  std::function<std::string()> stream_;
};

}  // namespace brood::http
