#include "cli/local_cluster.hpp"

#include <thread>

namespace brood::cli {
namespace {

/// A thread that is stopped when this goes, and that requests `failed` if it ends first.
class Part {
 public:
  Part(std::function<void(const std::stop_token&)> run, const std::stop_source& failed) {
    std::packaged_task<void(const std::stop_token&)> task(std::move(run));
    result_ = task.get_future();
    thread_ = std::jthread([task = std::move(task), failed](const std::stop_token& stop) mutable {
      task(stop);
      failed.request_stop();
    });
  }

  /// Throws what the thread threw.
  void finish() {
    thread_.request_stop();
    result_.get();
  }

 private:
  std::future<void> result_;
  std::jthread thread_;
};

}  // namespace

LocalCluster::Scratch::Scratch(fs::path folder) : path(std::move(folder)) {
  fs::remove_all(path);
  fs::create_directories(path);
}

LocalCluster::Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

LocalCluster::LocalCluster(const fs::path& scratch, const http::ServerOptions& server,
                           worker::WorkerOptions worker)
    : LocalCluster(scratch, Routers(), std::move(worker)) {
  // Its producers collect each result at once.
  router_ = std::make_unique<router::Router>(
      router::RouterOptions{.server = server,
                            .broker = {.rules = {}, .retention = std::chrono::minutes(5)},
                            .store = scratch_.path / "router.db"});
  worker_.router = address_ = Routers::parse(router_->server().url(), server.token);
}

LocalCluster::LocalCluster(const fs::path& scratch, Routers router, worker::WorkerOptions worker)
    : scratch_(fs::absolute(scratch)), address_(std::move(router)), worker_(std::move(worker)) {
  worker_.router = address_;
  worker_.cache = scratch_.path / "cache";
  worker_.needs_every_type = true;
}

void LocalCluster::run(const std::function<void(const std::stop_token&)>& work,
                       const std::stop_token& stop) {
  const std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
  std::optional<Part> router;
  if (router_) router.emplace([this](const std::stop_token& own) { router_->run(own); }, ending);
  std::optional<Part> slots;
  if (worker_.slots > 0)
    slots.emplace([this](const std::stop_token& own) { worker::run_worker(worker_, own); }, ending);
  work(ending.get_token());
  if (slots) slots->finish();
  if (router) router->finish();
}

}  // namespace brood::cli
