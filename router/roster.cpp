#include "router/roster.hpp"

namespace brood::router {

Roster::Roster(EventLoop& loop, const QueueRules& rules)
    : waiters_(loop,
               [this](Waiter& waiter) {
                 end_wait(waiter);
                 waiter.reply->send(waiter.format({}));
               }),
      roll_call_(loop) {
  roll_call_.repeat(Seconds(1), [this, silence = Seconds(1) + 2 * rules.heartbeat_period()] {
    std::erase_if(workers_, [&](const auto& entry) {
      return entry.second.polls == 0 && since(entry.second.last_heard) > silence;
    });
  });
}

void Roster::greet(const wire::Offer& worker, bool anonymous) {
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

std::optional<Roster::Waiter> Roster::call(const Lane& lane) {
  auto waiter = waiters_.take(
      lane.type, [&](const Waiter& idle) { return idle.request.worker.has.covers(lane.needs); });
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
