#include "router/task.hpp"

#include <fmt/format.h>

#include <charconv>

namespace brood::router {
namespace {

template <class Number>
Number from_hex(std::string_view text) {
  Number number = 0;
  return std::from_chars(text.begin(), text.end(), number, 16).ptr == text.end() ? number : 0;
}

}  // namespace

std::string text_of(TaskId id) { return fmt::format("{:x}", static_cast<std::int64_t>(id)); }

std::string text_of(LeaseId id) {
  return fmt::format("{:x}-{:x}", static_cast<std::int64_t>(id.task), id.nonce);
}

TaskId task_id_from(std::string_view text) { return TaskId{from_hex<std::int64_t>(text)}; }

LeaseId lease_id_from(std::string_view text) {
  const auto dash = text.find('-');
  if (dash == std::string_view::npos) return {};
  return {.task = task_id_from(text.substr(0, dash)),
          .nonce = from_hex<std::uint64_t>(text.substr(dash + 1))};
}

wire::TaskStatus Task::status() const {
  return {.id = text_of(id),
          .type = spec->type,
          .state = state,
          .attempts = attempts,
          .outcome = outcome};
}

}  // namespace brood::router
