#include "producer/api/dashboard.hpp"

#include <boost/algorithm/string.hpp>

#include "common/crypto.hpp"

namespace brood::producer {
namespace {

constexpr std::string_view html = "text/html; charset=utf-8";

http::ServerOptions for_browsers(http::ServerOptions options) {
  options.max_body_bytes = Dashboard::max_body_bytes;
  options.max_connections = 1000;
  options.common_headers = {{"Content-Security-Policy",
                             "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                             "form-action 'self'; frame-ancestors 'none'"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Referrer-Policy", "same-origin"},
                            {"Cache-Control", "no-store"}};
  return options;
}

http::Response answer_or_problem(const Dashboard::Answer& answer, const http::Request& request) {
  try {
    return answer(request);
  } catch (const SettingError& error) {
    return http::problem(400, error.what(), error.setting());
  } catch (const std::exception&) {
    return http::current_problem();
  }
}

}  // namespace

Dashboard::Dashboard(http::ServerOptions options, http::Pages pages)
    : pages_(pages),
      server_(loop_, for_browsers(std::move(options)), http::Access::Clients::browsers) {}

std::unique_ptr<Dashboard> Dashboard::for_study(const fs::path& folder, http::ServerOptions options,
                                                http::Pages pages) {
  if (options.port == 0) {
    // Below those that the system hands out.
    const std::string hash =
        sha256((fs::weakly_canonical(fs::absolute(folder) / "study")).string());
    http::ServerOptions usual = options;
    usual.port =
        static_cast<std::uint16_t>(20'000 + std::stoi(hash.substr(0, 6), nullptr, 16) % 10'000);
    try {
      return std::make_unique<Dashboard>(usual, pages);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): any free one will do.
    }
  }
  return std::make_unique<Dashboard>(std::move(options), pages);
}

std::jthread Dashboard::serve(Api& api) {
  return std::jthread([this, &api](const std::stop_token& stop) {
    // The API reads and writes the database, which the loop must not wait for.
    SideThread side;
    http::Routes routes;
    for (const Api::Operation& operation : Api::operations())
      routes.push_back(
          {operation.method, operation.path, on(side, std::bind_front(operation.answer, &api))});
    run(std::move(routes), stop);
  });
}

http::Handler Dashboard::on(SideThread& side, const Answer& answer) {
  return [this, &side, answer](http::Request& request, const http::Reply& reply) {
    side.post([this, answer, request = std::move(request), reply = http::Reply(reply)]() mutable {
      loop_.post(
          [reply = std::move(reply), response = answer_or_problem(answer, request)]() mutable {
            reply->send(std::move(response));
          });
    });
  };
}

void Dashboard::run(http::Routes routes, const std::stop_token& stop) {
  for (http::Route& route : page_routes()) routes.push_back(std::move(route));
  server_.serve(std::move(routes));
  const std::stop_callback on_stop(stop, [this] { loop_.stop(); });
  loop_.run();
}

http::Routes Dashboard::page_routes() const {
  const auto file = [](std::string_view type, std::string_view bytes) {
    return http::immediate([=](const http::Request&) {
      return http::Response{.content_type = std::string(type), .body = std::string(bytes)};
    });
  };
  const auto open = [](std::string_view method, std::string_view path, http::Handler handler) {
    return http::Route{
        .method = method, .path = path, .handle = std::move(handler), .needs_token = false};
  };
  return {open("GET", "/", http::immediate(std::bind_front(&Dashboard::index_page, this))),
          open("POST", "/", http::immediate(std::bind_front(&Dashboard::log_in, this))),
          open("GET", "/app.css", file("text/css; charset=utf-8", pages_.styles)),
          open("GET", "/icon.svg", file("image/svg+xml", pages_.icon)),
          http::health_route(),
          {"GET", "/app.js", file("text/javascript; charset=utf-8", pages_.script)}};
}

http::Response Dashboard::index_page(const http::Request& request) const {
  // The address that `brood serve` prints. The redirection takes the token out of the address bar.
  if (const auto token = request.parameter("token")) return log_in_with(std::string(*token));
  const auto refusal = server_.access().check(request, true);
  if (!refusal) return {.content_type = std::string(html), .body = std::string(pages_.index)};
  return {.status = refusal->status,
          .content_type = std::string(html),
          .body = std::string(pages_.login),
          .headers = refusal->headers};
}

http::Response Dashboard::log_in(const http::Request& request) const {
  return log_in_with(
      std::string(http::find_field(http::parse_form(request.body), "token").value_or("")));
}

http::Response Dashboard::log_in_with(const std::string& guess) const {
  if (const auto cookie = server_.access().log_in(boost::trim_copy(guess))) {
    return {.status = 303, .headers = {{"Location", "./"}, {"Set-Cookie", *cookie}}};
  }
  return {.status = 401,
          .content_type = std::string(html),
          .body = boost::erase_first_copy(std::string(pages_.login), " hidden")};
}

}  // namespace brood::producer
