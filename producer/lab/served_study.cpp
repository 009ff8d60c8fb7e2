#include "producer/lab/served_study.hpp"

#include <iostream>

#include "common/signals.hpp"
#include "producer/api/producer.hpp"

namespace brood::producer {
namespace {

void tell_server(const ServedStatus& status) {
  std::cout << to_text(status.to_json()) << '\n' << std::flush;
}

bool is_failed_write(const std::exception& error) {
  const auto* system = dynamic_cast<const fs::filesystem_error*>(&error);
  if (system == nullptr) return dynamic_cast<const DiskError*>(&error) != nullptr;
  return system->code().value() == ENOSPC || system->code().value() == EDQUOT;
}

void open_and_run(const ServedStudy& served, const Overrides& overrides, ServedStatus& status) {
  OpenedStudy opened = served.open();
  opened.stop.update(overrides.stop);
  opened.timeout_minutes = overrides.timeout_minutes.value_or(opened.timeout_minutes);
  opened.is_by_hand = overrides.is_by_hand.value_or(opened.is_by_hand);
  status.overrides = {.paused = overrides.paused,
                      .stop = opened.stop.to_json(),
                      .timeout_minutes = opened.timeout_minutes,
                      .is_by_hand = opened.is_by_hand};

  const std::stop_token stop = stop_on_signals();
  Dashboard dashboard({.token = served.router.endpoints.front().token}, served.pages);
  Producer running(std::move(opened), served.router, dashboard, served.join_command,
                   overrides.paused);
  status.url = dashboard.server().url();
  tell_server(status);
  running.run(stop, [&](const Phase& phase) {
    const std::string reason = phase.state == StudyState::waiting ? phase.reason : "";
    if (std::exchange(status.waits_as, reason) != reason) tell_server(status);
  });
  if (!running.study().status().finished) return;
  running.require_some_success();
  status.has_finished = true;
  tell_server(status);
}

}  // namespace

ServedStatus ServedStatus::from_json(const Json& json) {
  return {.url = json.at("url"),
          .overrides = Overrides::from_json(json.at("overrides")),
          .waits_as = json.at("waits_as"),
          .has_finished = json.at("has_finished"),
          .cannot_write = json.at("cannot_write")};
}

Json ServedStatus::to_json() const {
  return {{"url", url},
          {"overrides", overrides.to_json()},
          {"waits_as", waits_as},
          {"has_finished", has_finished},
          {"cannot_write", cannot_write}};
}

std::string served_flag(const StudyEntry& entry) {
  return to_text({{"readable", entry.readable}, {"overrides", entry.overrides.to_json()}});
}

void run_served(const ServedStudy& served) {
  const Json flag = Json::parse(served.flag);
  if (auto readable = flag.at("readable").get<std::vector<fs::path>>(); !readable.empty()) {
    readable.push_back(served.folder);
    confine_reading(readable);
  }
  terminate_when_input_closes();
  ServedStatus status;
  try {
    open_and_run(served, Overrides::from_json(flag.at("overrides")), status);
  } catch (const std::exception& error) {
    status.cannot_write = is_failed_write(error);
    tell_server(status);
    throw;
  }
}

}  // namespace brood::producer
