// A server's table of routes, and the means by which a handler answers now or later.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "common/http/message.hpp"

namespace brood::http {

/// One request's way back to its client. Use it on the event loop only.
class Exchange {
 public:
  virtual ~Exchange() = default;
  /// Only the first response counts, and none once the client is gone.
  virtual void send(Response response) = 0;
  /// Runs `job` if the client leaves before it has an answer.
  virtual void on_abandon(std::function<void()> job) = 0;
  virtual bool abandoned() const = 0;
};
using Reply = std::shared_ptr<Exchange>;

/// Takes a body too large for memory. Its functions run off the event loop, and may throw.
class Upload {
 public:
  virtual ~Upload() = default;
  virtual void write(std::string_view piece) = 0;
  virtual Response finish() = 0;
};

/// An exception from a handler becomes a problem response.
using Handler = std::function<void(Request&, const Reply&)>;

struct Route {
  std::string_view method;
  std::string_view path;  // Any segment may be `{name}`.
  Handler handle = {};
  /// In place of `handle`, to have the body streamed.
  std::function<std::unique_ptr<Upload>(const Request&)> upload = {};
  bool needs_token = true;
  /// A `GET` route answers `HEAD` too, unless it changes something.
  bool get_has_effects = false;
};
using Routes = std::vector<Route>;

/// A handler that has its answer at once.
inline Handler immediate(std::function<Response(const Request&)> answer) {
  return [answer = std::move(answer)](Request& request, const Reply& reply) {
    reply->send(answer(request));
  };
}

/// `GET /healthz`, which needs no token.
Route health_route();

/// The route for a request, whose `arguments` it fills in, or null.
const Route* find_route(const Routes& routes, Request& request);

/// The answer where there is no route: 404, 405, or the allowed methods for `OPTIONS`.
Response answer_unrouted(const Routes& routes, const Request& request);

}  // namespace brood::http
