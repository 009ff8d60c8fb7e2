#include "common/http/connection.hpp"

#include <boost/beast/http/error.hpp>

namespace brood::http {
namespace {

using Code = boost::system::error_code;

constexpr std::size_t small_read = 4096;
constexpr std::size_t large_read = 256 << 10;
constexpr std::uint64_t milestone_bytes = 64 << 10;
constexpr Seconds idle_timeout{120};
constexpr Seconds drain_timeout{2};

}  // namespace

class Connection::Pending : public Exchange {
 public:
  explicit Pending(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  void send(Response response) override {
    on_abandon_ = nullptr;
    if (const auto connection = std::exchange(connection_, nullptr)) {
      connection->pending_.reset();
      connection->respond(std::move(response));
    }
  }
  void on_abandon(std::function<void()> job) override { on_abandon_ = std::move(job); }
  bool abandoned() const override { return abandoned_; }

  void abandon() {
    connection_.reset();
    abandoned_ = true;
    if (const auto job = std::exchange(on_abandon_, nullptr)) job();
  }

 private:
  std::shared_ptr<Connection> connection_;
  std::function<void()> on_abandon_;
  bool abandoned_ = false;
};

Connection::Connection(Site& site, Socket socket)
    : site_(site),
      socket_(std::move(socket)),
      buffer_(small_read),
      parser_(std::make_unique<RequestParser>()) {
  allow(site_.options.client_timeout);
}

void Connection::start() { read(); }

void Connection::turn_away(Response response) {
  respond(std::move(response));
  read();
}

void Connection::enforce_deadline() {
  if (site_.now < deadline_) return;
  if (phase_ == Phase::body || (phase_ == Phase::header && parser_->got_some())) {
    respond(problem(408, "the request arrived too slowly"));
  } else {
    close();
  }
}

// A read stays pending while a handler works, as that is how a client's leaving shows.
void Connection::read() {
  if (reading_ || phase_ == Phase::closed || input_.size() > large_read) return;
  const bool busy = phase_ == Phase::body || phase_ == Phase::draining;
  if (busy) buffer_.resize(large_read);
  reading_ = true;
  socket_.async_read_some(boost::asio::buffer(buffer_),
                          [self = shared_from_this()](Code error, std::size_t size) {
                            self->reading_ = false;
                            error ? self->close() : self->on_read(size);
                          });
}

void Connection::on_read(std::size_t size) {
  if (phase_ != Phase::draining) input_.append(buffer_.data(), size);
  parse();
}

void Connection::parse() {
  // A handler that answers at once comes back here; the loop below then takes the next request.
  if (std::exchange(parsing_, true)) return;
  try {
    while (!input_.empty() && (phase_ == Phase::header || phase_ == Phase::body)) {
      if (!parser_->got_some()) allow(site_.options.client_timeout);
      Code error;
      input_.erase(0, parser_->put(boost::asio::buffer(input_), error));
      if (error == boost::beast::http::error::header_limit ||
          (error && input_.size() > large_read)) {
        throw StatusError(431, "a header may have {} bytes", RequestParser::max_header_bytes);
      }
      if (error == boost::beast::http::error::need_more) break;
      if (error) throw Misuse("this is not HTTP: {}", error.message());
      if (phase_ == Phase::header && parser_->is_header_done()) on_header();
      if (phase_ == Phase::body) on_body();
    }
  } catch (const std::exception&) {
    respond(current_problem());
  }
  parsing_ = false;
  read();
}

void Connection::on_header() {
  Request& request = parser_->request;
  route_ = find_route(site_.routes, request);
  if (auto refusal = site_.access.check(request, route_ == nullptr || route_->needs_token)) {
    respond(std::move(*refusal));
    return;
  }
  if (route_ == nullptr) {
    respond(answer_unrouted(site_.routes, request));
    return;
  }
  check_body_size(parser_->content_length().value_or(0));
  if (!parser_->raw_query.empty()) request.query = parse_form(parser_->raw_query);
  if (route_->upload) upload_ = route_->upload(request);
  if (request.header("expect") == "100-continue") {
    Code ignored;  // A client that misses this sends its body after a pause anyway.
    socket_.write_some(boost::asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")),
                       ignored);
  }
  phase_ = Phase::body;
  body_milestone_ = 0;
}

void Connection::check_body_size(std::uint64_t size) const {
  const std::uint64_t limit =
      route_->upload ? site_.options.max_upload_bytes : site_.options.max_body_bytes;
  if (size > limit) throw StatusError(413, "this route takes bodies of up to {} bytes", limit);
}

void Connection::on_body() {
  check_body_size(parser_->body_bytes);
  if (parser_->body_bytes >= body_milestone_) {
    body_milestone_ = parser_->body_bytes + milestone_bytes;
    allow(site_.options.client_timeout);
  }
  if (upload_) {
    if (parser_->is_done() || parser_->request.body.size() >= large_read) pass_to_upload();
    return;
  }
  if (!parser_->is_done()) return;
  phase_ = Phase::handling;
  deadline_ = Time::max();
  const auto pending = std::make_shared<Pending>(shared_from_this());
  pending_ = pending;
  // The parser is replaced as soon as the handler answers.
  Request request = std::move(parser_->request);
  parser_->request.method = request.method;
  try {
    route_->handle(request, pending);
  } catch (const std::exception&) {
    pending->send(current_problem());
  }
}

void Connection::pass_to_upload() {
  phase_ = Phase::uploading;
  deadline_ = Time::max();
  site_.disk.post([self = shared_from_this(), upload = upload_, last = parser_->is_done(),
                   piece = std::exchange(parser_->request.body, {})]() mutable {
    std::optional<Response> response;
    try {
      upload->write(piece);
      if (last) response = upload->finish();
    } catch (const std::exception&) {
      response = current_problem();
    }
    EventLoop& loop = self->site_.loop;
    loop.post([self = std::move(self), response = std::move(response)] {
      if (self->phase_ == Phase::closed) return;
      if (response) return self->respond(*response);
      self->phase_ = Phase::body;
      self->allow(self->site_.options.client_timeout);
      self->parse();
    });
  });
}

void Connection::respond(Response response) {
  if (phase_ == Phase::closed) return;
  upload_.reset();
  keep_alive_ = parser_->is_done() && parser_->keep_alive() &&
                (!response.stream || parser_->understands_chunks);
  std::string bytes = head_of(response);
  if (parser_->request.method != "HEAD") {
    bytes += response.body;
    stream_ = std::move(response.stream);
  }
  write(std::move(bytes));
}

std::string Connection::head_of(const Response& response) const {
  std::string head;
  head.reserve(256 + response.body.size());
  const auto add = [&](std::string_view name, std::string_view value) {
    head.append(name).append(": ").append(value).append("\r\n");
  };
  head.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
  head.append(reason_phrase(response.status)).append("\r\n");
  if (!response.content_type.empty()) add("Content-Type", response.content_type);
  if (response.stream && parser_->understands_chunks) add("Transfer-Encoding", "chunked");
  if (!response.stream && response.status != 204) {
    add("Content-Length", std::to_string(response.body.size()));
  }
  if (!keep_alive_ || !parser_->understands_chunks) {
    add("Connection", keep_alive_ ? "keep-alive" : "close");
  }
  for (const auto& [name, value] : site_.options.common_headers) add(name, value);
  for (const auto& [name, value] : response.headers) add(name, value);
  head.append("\r\n");
  return head;
}

void Connection::write(std::string bytes) {
  phase_ = Phase::writing;
  output_ = std::move(bytes);
  // Nearly every response fits the socket's buffer, and then needs no trip through the loop.
  Code ignored;  // The next write meets the same error.
  written_ = socket_.write_some(boost::asio::buffer(output_), ignored);
  write_rest();
}

void Connection::write_rest() {
  if (written_ == output_.size()) return on_written();
  allow(site_.options.client_timeout);
  socket_.async_write_some(boost::asio::buffer(output_) + written_,
                           [self = shared_from_this()](Code error, std::size_t size) {
                             if (error || self->phase_ == Phase::closed) return self->close();
                             self->written_ += size;
                             self->write_rest();
                           });
}

void Connection::on_written() {
  std::string().swap(output_);
  if (stream_) {
    deadline_ = Time::max();
    site_.disk.post([self = shared_from_this()]() mutable {
      std::optional<std::string> piece;
      try {
        piece = self->stream_();
      } catch (const std::exception&) {
        current_problem();  // Logs it. The client sees a body that breaks off.
      }
      EventLoop& loop = self->site_.loop;
      loop.post([self = std::move(self), piece = std::move(piece)] {
        if (!piece || self->phase_ == Phase::closed) return self->close();
        if (piece->empty()) self->stream_ = nullptr;
        self->write(self->parser_->understands_chunks
                        ? fmt::format("{:x}\r\n{}\r\n", piece->size(), *piece)
                        : *piece);
      });
    });
  } else if (keep_alive_) {
    phase_ = Phase::header;
    parser_ = std::make_unique<RequestParser>();
    allow(idle_timeout);
    // Posted, so that a handler never finds another request handled in the middle of its `send`.
    if (!parsing_ && (!input_.empty() || !reading_)) {
      site_.loop.post([self = shared_from_this()] { self->parse(); });
    }
  } else {
    // Closing with unread input resets the connection, and the client would lose the response.
    phase_ = Phase::draining;
    input_.clear();
    allow(drain_timeout);
    Code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    read();
  }
}

void Connection::close() {
  if (std::exchange(phase_, Phase::closed) == Phase::closed) return;
  const auto self = shared_from_this();
  Code ignored;
  std::ignore = socket_.close(ignored);
  site_.connections.erase(self);
  if (const auto pending = pending_.lock()) pending->abandon();
}

}  // namespace brood::http
