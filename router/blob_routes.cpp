// The `/v1` routes for blobs.
#include "common/crypto.hpp"
#include "router/routes.hpp"

namespace brood::router {
namespace {

const std::string& hash_in(const http::Request& request) {
  if (!is_sha256(request.argument)) throw Misuse("a blob's name is its SHA-256 in lower-case hex");
  return request.argument;
}

http::Response open_blob(Blobs& blobs, const std::string& hash) {
  try {
    if (Blobs::Stream stream = blobs.open(hash))
      return {.content_type = "application/octet-stream", .stream = std::move(stream)};
    return http::problem(404, "there is no blob " + hash);
  } catch (const std::exception&) {
    return http::current_problem();
  }
}

}  // namespace

http::Routes blob_routes(EventLoop& loop, Blobs& blobs, BlobTraffic& traffic) {
  const auto serve = [&](const http::Request& request, const http::Reply& reply) {
    traffic.opening.post([&, reply, hash = hash_in(request), sends = request.method == "GET"] {
      loop.post([&traffic, reply, sends, response = open_blob(blobs, hash)] {
        traffic.sent += sends && response.stream ? 1 : 0;
        reply->send(response);
      });
    });
  };
  const auto receive = [&](const http::Request& request) {
    return blobs.receive(hash_in(request));
  };
  return {{"GET", "/v1/blobs/{hash}", serve},
          {"HEAD", "/v1/blobs/{hash}", serve},
          {.method = "PUT", .path = "/v1/blobs/{hash}", .upload = receive}};
}

}  // namespace brood::router
