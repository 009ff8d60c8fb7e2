// Requests and responses as handlers see them, free of sockets and of Beast.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "common/time.hpp"

namespace brood::http {

using Fields = std::vector<std::pair<std::string, std::string>>;

/// Decodes a query or a form's body, where `+` is a space.
Fields parse_form(std::string_view text);
std::optional<std::string_view> find_field(const Fields& fields, std::string_view name);

struct Request {
  std::string method;
  std::string path;
  Fields query;
  Fields headers;  // Names are in lower case.
  std::string body;
  std::vector<std::string> arguments;  // What stood in the path for each `{name}` of the route.

  const std::string& last_argument() const { return arguments.back(); }

  std::optional<std::string_view> header(std::string_view name) const {
    return find_field(headers, name);
  }
  std::optional<std::string_view> parameter(std::string_view name) const {
    return find_field(query, name);
  }

  /// The N of `Prefer: wait=N`, at most an hour. Throws `Misuse` if N is no number.
  std::optional<Seconds> preferred_wait() const;
};

struct Response {
  int status = 200;
  std::string content_type = {};
  std::string body = {};
  Fields headers = {};
  /// In place of `body`: gives the next piece, or nothing at the end. It runs off the event loop.
  std::function<std::string()> stream = {};
};

Response json_response(std::string body, int status = 200);

/// An error in the form of RFC 9457. `field` names the part of the request that is at fault.
Response problem(int status, std::string_view detail, std::string_view field = {});

/// Thrown by a handler to answer with a problem, and by a client that was answered with one.
class StatusError : public Error {
 public:
  template <class... Args>
  StatusError(int status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// The response to the exception that is being handled.
Response current_problem();

std::string_view reason_phrase(int status);

}  // namespace brood::http
