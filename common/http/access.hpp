// Who may talk to a server: the token, and the checks that keep other web pages out.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "common/http/message.hpp"

namespace brood::http {

/// The token in `file` if that is given, or else in BROOD_TOKEN; empty if there is none.
std::string load_token(const std::filesystem::path& file);

/// Takes a name or an address, with or without brackets.
bool is_loopback(std::string_view host);

class Access {
 public:
  /// Programs send the token with each request. Browsers may trade it for a cookie.
  enum class Clients { programs, browsers };
  Access(std::string token, Clients clients);

  bool has_token() const { return !token_.empty(); }

  /// The refusal, if the request may not go on.
  std::optional<Response> check(const Request& request, bool needs_token) const;

  /// The value for `Set-Cookie`, if `guess` is the token.
  std::optional<std::string> log_in(std::string_view guess) const;

 private:
  bool knows_token(const Request& request) const;

  std::string token_;
  Clients clients_;
  std::string cookie_name_;
  std::string cookie_value_;
};

}  // namespace brood::http
