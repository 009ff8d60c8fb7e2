// The `/v1` routes for blobs.
#include "common/crypto.hpp"
#include "router/routes/checked_blobs.hpp"
#include "router/routes/routes.hpp"

namespace brood::router {
namespace {

const std::string& hash_in(const http::Request& request) {
  if (!is_sha256(request.last_argument()))
    throw Misuse("a blob's name is its SHA-256 in lower-case hex");
  return request.last_argument();
}

http::Response open_blob(CheckedBlobs& blobs, const std::string& hash, bool sends) {
  try {
    return {.content_type = "application/octet-stream",
            .stream = sends ? blobs.open_and_check(hash) : blobs.open(hash)};
  } catch (const std::exception&) {
    return http::current_problem();
  }
}

http::Response remove_blob(Blobs& blobs, const std::string& hash) {
  try {
    blobs.remove(hash);
    return {.status = 204};
  } catch (const std::exception&) {
    return http::current_problem();
  }
}

}  // namespace

http::Routes blob_routes(EventLoop& loop, const std::shared_ptr<Blobs>& blobs,
                         BlobTraffic& traffic) {
  const auto checked = std::make_shared<CheckedBlobs>(blobs);
  const auto serve = [&, checked](const http::Request& request, const http::Reply& reply) {
    const bool sends = request.method == "GET";
    traffic.thread.post([&, checked, reply, hash = hash_in(request), sends] {
      loop.post([&traffic, reply, sends, response = open_blob(*checked, hash, sends)] {
        if (sends && response.stream) ++traffic.sent;
        reply->send(response);
      });
    });
  };
  const auto receive = [blobs](const http::Request& request) {
    return blobs->receive(hash_in(request));
  };
  const auto remove = [&, blobs](const http::Request& request, const http::Reply& reply) {
    traffic.thread.post([&, blobs, reply, hash = hash_in(request)] {
      loop.post([reply, response = remove_blob(*blobs, hash)] { reply->send(response); });
    });
  };
  return {{"GET", "/v1/blobs/{hash}", serve},
          {"DELETE", "/v1/blobs/{hash}", remove},
          {.method = "PUT", .path = "/v1/blobs/{hash}", .upload = receive}};
}

}  // namespace brood::router
