#include "router/router.hpp"

#include "router/routes.hpp"

namespace brood::router {
namespace {

fs::path blob_folder(const fs::path& store) {
  if (store.string().find("://") != std::string::npos) {
    throw Misuse("--store takes the path of an SQLite file; no other store is supported");
  }
  return store.string() + ".blobs";
}

}  // namespace

Router::Router(const RouterOptions& options)
    : server_(loop_, options.server, http::Access::Clients::programs),
      blobs_(blob_folder(options.store)),
      broker_(loop_, open_sqlite_store(options.store), options.broker),
      blob_cleaning_(loop_) {
  http::Routes routes = ditef_routes(broker_);
  std::ranges::move(task_routes(broker_, blobs_), std::back_inserter(routes));
  std::ranges::move(status_routes(broker_), std::back_inserter(routes));
  server_.serve(std::move(routes));

  const Seconds retention = options.broker.retention;
  blob_cleaning_.repeat(std::min(retention / 4, Seconds(60)), [this, retention] {
    std::unordered_set<std::string> needed;
    for (const auto& [hash, tasks] : broker_.queue().blobs()) needed.insert(hash);
    blob_cleaner_.post([this, retention, needed] { blobs_.remove_unused(retention, needed); });
  });
}

void Router::run(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { loop_.stop(); });
  loop_.run();
}

}  // namespace brood::router
