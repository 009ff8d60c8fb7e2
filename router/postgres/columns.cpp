#include "router/postgres/columns.hpp"

#include <fmt/ranges.h>

#include <ranges>

namespace brood::router::postgres {

std::string terms_of(const wire::TaskSpec& spec) {
  return wire::to_text(wire::TaskSpec{.type = spec.type,
                                      .payload = "null",
                                      .max_attempts = spec.max_attempts,
                                      .timeout = spec.timeout,
                                      .needs = spec.needs,
                                      .blobs = spec.blobs,
                                      .may_fail = spec.may_fail});
}

std::shared_ptr<wire::TaskSpec> spec_from(const std::string& terms, std::string payload) {
  auto spec = std::make_shared<wire::TaskSpec>(wire::TaskSpec::read(raw_json::Object(terms)));
  spec->payload = std::move(payload);
  return spec;
}

std::string queue_text(const QueueKey& queue) {
  return fmt::format(R"({{"type":{},"group":{},"needs":{}}})", raw_json::quote(queue.type),
                     raw_json::quote(queue.group), wire::to_text(queue.needs));
}

QueueKey queue_from(const std::string& text) {
  const raw_json::Object in(text);
  return {.type = in.required_text("type"),
          .group = in.required_text("group"),
          .needs = wire::Resources::read(raw_json::Object(in.at("needs")))};
}

std::string avoided_text(const WorkerIds& workers) {
  return workers.empty() ? "" : fmt::format("\n{}\n", fmt::join(workers, "\n"));
}

WorkerIds avoided_from(const std::string& text) {
  WorkerIds workers;
  for (const auto id : text | std::views::split('\n')) {
    if (!id.empty()) workers.emplace_back(id.begin(), id.end());
  }
  return workers;
}

}  // namespace brood::router::postgres
