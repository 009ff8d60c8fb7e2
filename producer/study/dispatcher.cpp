#include "producer/study/dispatcher.hpp"

#include <ranges>
#include <set>
#include <span>

#include "common/crypto.hpp"
#include "common/http/message.hpp"
#include "common/log.hpp"
#include "common/retry.hpp"

namespace brood::producer {
namespace {

/// How soon the loop notices new slots, a resume or a changed budget.
constexpr Seconds longest_wait{0.2};
constexpr Seconds trust_in_uploads{10};
constexpr std::size_t listed_blob_bytes = 67;
constexpr std::size_t request_bytes = 8 << 20;

/// Leaves the loop from inside a call that `stop` cut short.
struct Stopped : std::exception {};

class Dispatcher {
 public:
  Dispatcher(Study& study, const Routers& router, std::stop_token stop)
      : study_(study), stop_(std::move(stop)), router_(router, stop_) {}

  void step(const Cluster& cluster) {
    const Cluster::Load load = cluster.load();
    if (keys_.empty() || since(last_doubt_) > trust_in_uploads) doubt_uploads();
    submit(study_.next_tasks(std::max(1, load.slots), load.unattended));
    submit(study_.overdue_tasks(Clock::now()), "-again");
    drop(study_.take_leftovers());
    if (keys_.empty()) {
      study_.set_has_slot(load.slots > 0);
      sleep_for(longest_wait, stop_);
    } else {
      const Activity seen = collect();
      // A task that runs on a worker that has fallen silent is an obstacle.
      study_.set_has_slot(seen.has_ended || (seen.is_running && load.obstacle.empty()));
    }
  }

  std::vector<std::string> task_ids() const {
    const auto ids = std::views::keys(keys_);
    return {ids.begin(), ids.end()};
  }

 private:
  using Keys = std::map<std::string, std::string>;

  /// Of the study's tasks.
  struct Activity {
    bool has_ended = false;
    bool is_running = false;
  };

  void call(const std::function<void()>& request) {
    bool is_retry = false;
    const auto attempt = [&] {
      if (std::exchange(is_retry, true)) study_.set_has_slot(false);
      request();
    };
    if (!outage_.retry(stop_, attempt)) throw Stopped();
  }

  void drop(const Leftovers& leftovers) {
    try {
      for (const std::string& key : leftovers.task_keys) {
        if (const auto task = id_with(key); task != keys_.end()) router_.cancel(task->first);
      }
      for (const std::string& hash : leftovers.blobs) {
        uploaded_.erase(hash);
        router_.remove_blob(hash);
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the router drops them in time anyway.
    }
  }

  /// The router knows the tasks by their keys with `suffix`.
  void submit(std::vector<wire::TaskSpec> tasks, const std::string& suffix = "") {
    for (auto next = tasks.begin(); next != tasks.end();) {
      std::vector<wire::TaskSpec> some;
      std::vector<std::string> keys;
      std::set<std::string> blobs;
      for (std::size_t bytes = 0; next != tasks.end() && bytes < request_bytes; ++next) {
        next->group = group_;
        keys.push_back(std::exchange(next->key, next->key + suffix));
        blobs.insert(next->blobs.begin(), next->blobs.end());
        bytes += next->payload.size() + listed_blob_bytes * next->blobs.size();
        some.push_back(std::move(*next));
      }
      call([&] {
        // If this fails, the router may have lost its blobs.
        std::set<std::string> uploaded = std::exchange(uploaded_, {});
        for (const std::string& hash : blobs) {
          if (uploaded.insert(hash).second) router_.upload(hash, file_of(hash));
        }
        const std::vector<std::string> ids = router_.submit(some);
        for (std::size_t i = 0; i < some.size(); ++i) keys_[ids.at(i)] = keys[i];
        uploaded_ = std::move(uploaded);
      });
    }
  }

  fs::path file_of(const std::string& hash) const {
    const StudyFolder& folder = study_.folder();
    if (hash == study_.definition().training_hash) return folder.training_data();
    for (const fs::path& place : {folder.weights(), folder.pools()}) {
      if (fs::exists(place / hash)) return place / hash;
    }
    return folder.shards() / hash;
  }

  /// A router drops a blob that no task names, or that is damaged. Asking for each of many shards
  /// at every submission would be slow, so they are offered again only when that may have happened.
  void doubt_uploads() {
    uploaded_.clear();
    last_doubt_ = Clock::now();
  }

  Activity collect() {
    Activity seen;
    const std::vector<std::string> ids = task_ids();
    for (std::size_t first = 0; first < ids.size(); first += wire::max_batch) {
      const auto some =
          std::span(ids).subspan(first, std::min(wire::max_batch, ids.size() - first));
      collect({some.begin(), some.end()}, first == 0 ? longest_wait : Seconds(0), seen);
    }
    return seen;
  }

  void collect(const std::vector<std::string>& ids, Seconds wait, Activity& seen) {
    RouterClient::Outcomes outcomes;
    call([&] { outcomes = router_.outcomes(ids, wait); });
    seen.has_ended |= !outcomes.ended.empty();
    seen.is_running |= outcomes.is_any_running;
    for (const wire::TaskStatus& task : outcomes.ended) {
      if (!keys_.contains(task.id)) continue;
      if (task.state != wire::State::done) doubt_uploads();
      study_.finish_task(keys_.at(task.id), task, std::bind_front(&Dispatcher::fetch, this));
      forget(task.id);
    }
    for (const std::string& id : outcomes.unknown) {
      if (!keys_.contains(id)) continue;
      doubt_uploads();
      const std::string key = keys_.extract(id).mapped();
      if (id_with(key) == keys_.end()) study_.repeat_task(key);
    }
  }

  Keys::iterator id_with(const std::string& key) {
    return std::ranges::find_if(keys_, [&](const auto& task) { return task.second == key; });
  }

  /// Cancels its double too, if it was overdue.
  void forget(const std::string& id) {
    const auto other = id_with(keys_.extract(id).mapped());
    if (other == keys_.end()) return;
    try {
      router_.cancel(keys_.extract(other).key());
    } catch (const Error& error) {
      log::warn("could not cancel a task that has run elsewhere: {}", error.what());
    }
  }

  bool fetch(const std::string& hash, const fs::path& file) {
    try {
      call([&] { router_.download(hash, file); });
      return true;
    } catch (const http::StatusError& error) {
      if (error.status() != 404) throw;
      return false;
    }
  }

  Study& study_;
  std::stop_token stop_;
  // A router takes a group named "producer-…" for that of a producer before 0.5.
  std::string group_ = "study-" + random_hex(4);
  RouterClient router_;
  Outage outage_;
  Keys keys_;  // Of the tasks in flight, by their ids.
  std::set<std::string> uploaded_;
  Time last_doubt_ = {};
};

void cancel_all(const std::vector<std::string>& ids, const Routers& router) {
  try {
    RouterClient client(router, {}, Seconds(2));
    for (const std::string& id : ids) client.cancel(id);
  } catch (const Error& error) {
    log::warn("could not cancel the tasks in flight: {}", error.what());
  }
}

}  // namespace

void dispatch(Study& study, const Cluster& cluster, const Routers& router,
              const std::stop_token& stop) {
  study.set_has_slot(false);
  Dispatcher dispatcher(study, router, stop);
  std::exception_ptr refusal;
  try {
    while (!stop.stop_requested() && !study.status().finished) dispatcher.step(cluster);
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): what follows is the same.
  } catch (const Misuse&) {
    refusal = std::current_exception();
  }
  study.close();
  cancel_all(dispatcher.task_ids(), router);
  if (refusal) std::rethrow_exception(refusal);
}

}  // namespace brood::producer
