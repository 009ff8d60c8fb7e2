// The router's routes, in three groups. docs/openapi/router.yaml describes them.
#pragma once

#include "common/http/routes.hpp"
#include "router/blob_store.hpp"
#include "router/broker.hpp"

namespace brood::router {

http::Routes ditef_routes(Broker& broker);
http::Routes task_routes(Broker& broker, const BlobStore& blobs);
http::Routes status_routes(const Broker& broker);

}  // namespace brood::router
