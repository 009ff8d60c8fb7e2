#include "common/router_status.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace brood::wire {
namespace {

int count_in(const raw_json::Object& in, std::string_view key) {
  return in.integer(key, 0, INT_MAX).value_or(0);
}

Seconds seconds_in(const raw_json::Object& in, std::string_view key) {
  return Seconds(in.number(key, -HUGE_VAL, HUGE_VAL).value_or(0));
}

}  // namespace

QueueStatus QueueStatus::read(const raw_json::Object& in) {
  return {.type = in.required_text("type"),
          .queued = count_in(in, "queued"),
          .running = count_in(in, "running"),
          .unattended = count_in(in, "unattended"),
          .slots = count_in(in, "slots"),
          .waiting_because = in.text("waiting_because").value_or("")};
}

void QueueStatus::write(std::string& out) const {
  out += fmt::format(
      R"({{"type":{},"queued":{},"running":{},"unattended":{},"slots":{},"waiting_because":{}}})",
      raw_json::quote(type), queued, running, unattended, slots,
      waiting_because.empty() ? "null" : raw_json::quote(waiting_because));
}

RunningTask RunningTask::read(const raw_json::Object& in) {
  return {.id = in.required_text("id"),
          .type = in.required_text("type"),
          .running_for = seconds_in(in, "running_s")};
}

void RunningTask::write(std::string& out) const {
  out += fmt::format(R"({{"id":{},"type":{},"running_s":{}}})", raw_json::quote(id),
                     raw_json::quote(type), running_for.count());
}

WorkerStatus WorkerStatus::read(const raw_json::Object& in) {
  WorkerStatus worker{
      .offer = {.id = in.required_text("id"),
                .name = in.required_text("name"),
                .version = in.required_text("version"),
                .types = in.texts("types"),
                .slots = count_in(in, "slots"),
                .has = Resources::read(raw_json::Object(in.at("has"))),
                .unversioned = in.texts("unversioned"),
                .is_yielding = in.flag("yielding")},
      .set_aside = read_all<Fault>(in.find("set_aside").value_or("[]")),
      .finished = static_cast<std::uint64_t>(in.number("finished", 0, 1e18).value_or(0)),
      .connected_for = seconds_in(in, "connected_s")};
  for (const raw_json::Object& task : raw_json::objects(in.at("tasks"), SIZE_MAX))
    worker.tasks.push_back(RunningTask::read(task));
  return worker;
}

void WorkerStatus::write(std::string& out) const {
  out += fmt::format(
      R"({{"id":{},"name":{},"version":{},"types":{},"unversioned":{},"slots":{},"has":{},)"
      R"("yielding":{},"set_aside":{},"finished":{},"connected_s":{},"tasks":{}}})",
      raw_json::quote(offer.id), raw_json::quote(offer.name), raw_json::quote(offer.version),
      raw_json::quote_all(offer.types), raw_json::quote_all(offer.unversioned), offer.slots,
      wire::to_text(offer.has), offer.is_yielding, write_all(set_aside), finished,
      connected_for.count(), write_all(tasks));
}

bool WorkerStatus::takes(const std::string& type) const {
  const auto names_type = [&](const Fault& fault) {
    return std::ranges::count(fault.types, type) > 0;
  };
  return std::ranges::count(offer.types, type) > 0 && std::ranges::none_of(set_aside, names_type);
}

std::vector<std::string> WorkerStatus::why_set_aside() const {
  std::vector<std::string> sentences;
  sentences.reserve(set_aside.size());
  for (const Fault& fault : set_aside) {
    sentences.push_back(fmt::format("worker {} is set aside for {}, as {}", offer.name,
                                    fmt::join(fault.types, ", "), fault.cause));
  }
  return sentences;
}

}  // namespace brood::wire
