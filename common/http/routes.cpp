#include "common/http/routes.hpp"

namespace brood::http {
namespace {

/// What stands for each `{name}` of the pattern, if the path fits.
std::optional<std::vector<std::string>> match(std::string_view pattern, std::string_view path) {
  std::vector<std::string> arguments;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
    path.remove_prefix(open);
    if (arguments.emplace_back(path.substr(0, path.find('/'))).empty()) return std::nullopt;
    path.remove_prefix(arguments.back().size());
    pattern.remove_prefix(pattern.find('}') + 1);
  }
  return pattern == path ? std::optional(std::move(arguments)) : std::nullopt;
}

bool answers_head(const Route& route) { return route.method == "GET" && !route.get_has_effects; }

}  // namespace

Route health_route() {
  return {.method = "GET",
          .path = "/healthz",
          .handle = immediate([](const Request&) {
            return Response{.content_type = "text/plain", .body = "ok\n"};
          }),
          .needs_token = false};
}

const Route* find_route(const Routes& routes, Request& request) {
  const bool is_head = request.method == "HEAD";
  for (const Route& route : routes) {
    if (route.method != request.method && !(is_head && answers_head(route))) continue;
    if (auto arguments = match(route.path, request.path)) {
      request.arguments = std::move(*arguments);
      return &route;
    }
  }
  return nullptr;
}

Response answer_unrouted(const Routes& routes, const Request& request) {
  std::string allowed;
  for (const Route& route : routes) {
    if (!match(route.path, request.path)) continue;
    allowed += fmt::format("{}, {}", route.method, answers_head(route) ? "HEAD, " : "");
  }
  if (allowed.empty()) return problem(404, fmt::format("there is no route {}", request.path));
  allowed += "OPTIONS";
  Response response = request.method == "OPTIONS"
                          ? Response{.status = 204}
                          : problem(405, fmt::format("{} takes {}", request.path, allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

}  // namespace brood::http
