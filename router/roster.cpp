#include "router/roster.hpp"

namespace brood::router {

WorkerIds able_to_run(const wire::TaskSpec& spec, const Workers& workers, WorkerIds busy) {
  WorkerIds able = std::move(busy);
  std::erase_if(able, [&](const std::string& id) { return workers.contains(id); });
  const QueueKey queue = QueueKey::of(spec);
  for (const auto& [id, record] : workers) {
    if (queue.suits(record.offer)) able.push_back(id);
  }
  return able;
}

Roster::Roster(EventLoop& loop, const QueueRules& rules)
    : waiters_(loop,
               [this](Waiter& waiter) {
                 end_wait(waiter);
                 waiter.reply->send(waiter.format({}));
               }),
      cleaning_(loop),
      forgetting_(loop) {
  forgetting_.repeat(Seconds(10), [this] { health_.forget_old(Clock::now()); });
  cleaning_.repeat(Seconds(1), [this, silence = Seconds(1) + 2 * rules.heartbeat_period()] {
    std::erase_if(workers_, [&](const auto& entry) {
      return entry.second.polls == 0 && since(entry.second.last_heard) > silence;
    });
  });
}

void Roster::note_present(const wire::Offer& worker, bool anonymous) {
  WorkerRecord& record = record_of(worker);
  record.offer = worker;
  record.anonymous = anonymous;
  record.last_heard = Clock::now();
}

void Roster::count(const std::string& worker, wire::Report::Kind report) {
  const auto found = workers_.find(worker);
  if (found != workers_.end() && report != wire::Report::Kind::hand_back) ++found->second.finished;
}

void Roster::wait(Waiter waiter) {
  ++record_of(waiter.request.worker).polls;
  const std::vector<std::string> types = waiter.request.worker.types;
  const Time deadline = waiter.request.deadline;
  const http::Reply reply = waiter.reply;
  waiters_.add(types, deadline, reply, std::move(waiter));
}

std::optional<Roster::Waiter> Roster::take_waiter(const QueueKey& queue, const Filter& is_wanted) {
  const Time now = Clock::now();
  auto waiter = waiters_.take(queue.type, [&](const Waiter& idle) {
    const wire::Offer& worker = idle.request.worker;
    return worker.can_run(queue.type, queue.needs) &&
           health_.allowance({.worker = worker.id, .type = queue.type}, now) > 0 &&
           (!is_wanted || is_wanted(worker.id));
  });
  if (waiter) end_wait(*waiter);
  return waiter;
}

WorkerRecord& Roster::record_of(const wire::Offer& worker) {
  const auto [record, is_new] = workers_.try_emplace(worker.id);
  if (is_new) record->second = {.offer = worker, .joined = Clock::now()};
  return record->second;
}

void Roster::end_wait(const Waiter& waiter) {
  WorkerRecord& record = record_of(waiter.request.worker);
  --record.polls;
  if (!waiter.reply->abandoned()) record.last_heard = Clock::now();
}

}  // namespace brood::router
