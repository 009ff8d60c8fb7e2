#include "common/wire.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "common/crypto.hpp"
#include "common/errors.hpp"

namespace brood::wire {
namespace {

using raw_json::quote;

constexpr std::array<std::string_view, 5> state_names{"queued", "running", "done", "failed",
                                                      "cancelled"};
constexpr std::size_t max_error_bytes = 16 << 10;

template <class... Args>
void append(std::string& out, fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
}

std::optional<Seconds> read_timeout(const raw_json::Object& in) {
  const auto seconds = in.number("timeout_s", 0.001, 1e8);
  return seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
}

std::vector<std::string> read_blobs(const raw_json::Object& in) {
  if (!in.find("blobs")) return {};
  auto blobs = in.texts("blobs");
  if (blobs.size() > max_blobs || !std::ranges::all_of(blobs, is_sha256)) {
    throw Misuse("blobs must be at most {} SHA-256 hashes in lower-case hex", max_blobs);
  }
  return blobs;
}

/// Writes the members that a task and its lease share, and closes the object.
void write_work(std::string& out, const auto& work) {
  if (work.timeout) append(out, R"("timeout_s":{},)", work.timeout->count());
  if (!work.blobs.empty()) append(out, R"("blobs":{},)", raw_json::quote_all(work.blobs));
  out.append(R"("type":)").append(quote(work.type));
  out.append(R"(,"payload":)").append(work.payload).append("}");
}

}  // namespace

std::string checked_name(std::string name, std::string_view what) {
  const bool has_control =
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; });
  if (name.empty() || name.size() > max_name_bytes || has_control) {
    throw Misuse("{} must have 1 to {} bytes and no control characters", what, max_name_bytes);
  }
  return name;
}

std::string_view minor_version(std::string_view version) {
  const auto end_of_number = [&](std::size_t start) {
    return std::min(version.find_first_not_of("0123456789", start), version.size());
  };
  const std::size_t dot = end_of_number(0);
  if (dot == 0 || !version.substr(dot).starts_with('.')) return {};
  const std::size_t end = end_of_number(dot + 1);
  return end == dot + 1 ? std::string_view() : version.substr(0, end);
}

Resources Resources::read(const raw_json::Object& in) {
  const auto version = in.text("version");
  if (version && minor_version(checked_name(*version, "version")).empty())
    throw Misuse(R"(version must be like "0.5" or "0.5.1")");
  return {.cores = in.integer("cores", 0, 1 << 20).value_or(0),
          .memory_mb = in.integer("memory_mb", 0, 2'000'000'000).value_or(0),
          .gpu = in.flag("gpu"),
          .version = version.value_or("")};
}

void Resources::write(std::string& out) const {
  append(out, R"({{"cores":{},"memory_mb":{},"gpu":{})", cores, memory_mb, gpu);
  if (!version.empty()) append(out, R"(,"version":{})", quote(version));
  out += '}';
}

TaskSpec TaskSpec::read(const raw_json::Object& in) {
  TaskSpec spec{.type = checked_name(in.required_text("type"), "type"),
                .payload = std::string(in.at("payload")),
                .timeout = read_timeout(in),
                .blobs = read_blobs(in),
                .may_fail = in.flag("may_fail")};
  if (auto key = in.text("key")) spec.key = checked_name(std::move(*key), "key");
  if (auto group = in.text("group")) spec.group = checked_name(std::move(*group), "group");
  spec.max_attempts = in.integer("max_attempts", 1, 1000).value_or(spec.max_attempts);
  if (const auto needs = in.object("needs")) spec.needs = Resources::read(*needs);
  return spec;
}

void TaskSpec::write(std::string& out) const {
  append(out, R"({{"max_attempts":{},"needs":{},)", max_attempts, wire::to_text(needs));
  if (!key.empty()) append(out, R"("key":{},)", quote(key));
  if (!group.empty()) append(out, R"("group":{},)", quote(group));
  if (may_fail) out += R"("may_fail":true,)";
  write_work(out, *this);
}

std::string_view name_of(State state) { return state_names.at(static_cast<std::size_t>(state)); }

State state_named(std::string_view name) {
  const auto* found = std::ranges::find(state_names, name);
  if (found == state_names.end()) throw Misuse("\"{}\" is no state of a task", name);
  return static_cast<State>(found - state_names.begin());
}

RunDetails RunDetails::from_text(std::string_view text) {
  if (text.empty() || text == "null") return {};
  constexpr std::size_t max_printed_bytes = 1000;
  const raw_json::Object in(text);
  std::string printed = in.text("stderr").value_or("");
  printed.erase(0, printed.size() - std::min(printed.size(), max_printed_bytes));
  return {.worker = checked_name(in.required_text("worker"), "worker"),
          .printed = printed,
          .program = in.text("program").value_or("").substr(0, max_name_bytes)};
}

std::string RunDetails::text() const {
  if (worker.empty()) return "";
  return fmt::format(R"({{"worker":{}{}{}}})", quote(worker),
                     printed.empty() ? "" : R"(,"stderr":)" + quote(printed),
                     program.empty() ? "" : R"(,"program":)" + quote(program));
}

TaskStatus TaskStatus::read(const raw_json::Object& in) {
  const State state = state_named(in.required_text("state"));
  return {.id = in.required_text("id"),
          .type = in.required_text("type"),
          .state = state,
          .attempts = in.integer("attempts", 0, 1000).value_or(0),
          .outcome =
              state == State::done ? std::string(in.at("result")) : in.text("error").value_or(""),
          .details = std::string(in.find("run").value_or(""))};
}

void TaskStatus::write(std::string& out) const {
  append(out, R"({{"id":"{}","type":{},"state":"{}","attempts":{})", id, quote(type),
         name_of(state), attempts);
  if (state == State::done) {
    out.append(R"(,"result":)").append(outcome);
  } else if (has_ended(state)) {
    out.append(R"(,"error":)").append(quote(outcome));
  }
  if (!details.empty()) out.append(R"(,"run":)").append(details);
  out += '}';
}

Fault Fault::read(const raw_json::Object& in) {
  Fault fault{.types = in.texts("types"), .cause = in.required_text("cause")};
  if (fault.types.size() > max_list) throw Misuse("a fault may name up to {} types", max_list);
  for (std::string& type : fault.types) type = checked_name(std::move(type), "a type");
  fault.cause.resize(std::min(fault.cause.size(), max_error_bytes));
  return fault;
}

void Fault::write(std::string& out) const {
  append(out, R"({{"types":{},"cause":{}}})", raw_json::quote_all(types), quote(cause));
}

Offer Offer::read(const raw_json::Object& in) {
  const std::string id = checked_name(in.required_text("id"), "id");
  const auto has = in.object("has");
  Offer offer{.id = id,
              .name = checked_name(in.text("name").value_or(id), "name"),
              .version = checked_name(in.text("version").value_or("unknown"), "version"),
              .types = in.texts("types"),
              .slots = in.integer("slots", 1, 100'000).value_or(1),
              .has = has ? Resources::read(*has) : Resources{.cores = 1},
              .unversioned = in.texts("unversioned"),
              .is_yielding = in.flag("yielding")};
  if (const auto faults = in.find("faults"); faults && faults != "null") {
    for (const auto& fault : raw_json::objects(*faults, max_list))
      offer.faults.push_back(Fault::read(fault));
  }
  if ((offer.types.empty() && offer.faults.empty()) ||
      std::max(offer.types.size(), offer.unversioned.size()) > max_list) {
    throw Misuse("types must name 1 to {} task types", max_list);
  }
  for (std::string& type : offer.types) type = checked_name(std::move(type), "a type");
  return offer;
}

void Offer::write(std::string& out) const {
  append(out, R"({{"id":{},"name":{},"version":{},"types":{},"slots":{},"has":{})", quote(id),
         quote(name), quote(version), raw_json::quote_all(types), slots, wire::to_text(has));
  if (!faults.empty()) append(out, R"(,"faults":{})", write_all(faults));
  if (!unversioned.empty()) append(out, R"(,"unversioned":{})", raw_json::quote_all(unversioned));
  if (is_yielding) out += R"(,"yielding":true)";
  out += '}';
}

bool Offer::serves(const std::string& type, std::string_view producer_version) const {
  if (producer_version.empty()) return true;
  const std::string_view own = minor_version(version);
  return own.empty() || own == minor_version(producer_version) ||
         std::ranges::count(unversioned, type) > 0;
}

Lease Lease::read(const raw_json::Object& in) {
  return {.id = in.required_text("lease"),
          .type = in.required_text("type"),
          .payload = std::string(in.at("payload")),
          .timeout = read_timeout(in),
          .blobs = read_blobs(in),
          .heartbeat = Seconds(in.number("heartbeat_s", 0, 1e8).value_or(1))};
}

void Lease::write(std::string& out) const {
  append(out, R"({{"lease":"{}","heartbeat_s":{},)", id, heartbeat.count());
  write_work(out, *this);
}

Report Report::read(const raw_json::Object& in) {
  std::string lease = in.required_text("lease");
  const std::string details = RunDetails::from_text(in.find("run").value_or("")).text();
  if (auto error = in.text("error")) {
    error->resize(std::min(error->size(), max_error_bytes));
    return {.lease = std::move(lease),
            .kind = Kind::error,
            .text = std::move(*error),
            .details = details,
            .is_final = in.flag("final")};
  }
  if (const auto result = in.find("result")) {
    return {.lease = std::move(lease),
            .kind = Kind::result,
            .text = std::string(*result),
            .details = details};
  }
  if (in.flag("hand_back")) return {.lease = std::move(lease)};
  throw Misuse("a report needs a result, an error or \"hand_back\": true");
}

void Report::write(std::string& out) const {
  append(out, R"({{"lease":{},)", quote(lease));
  if (kind == Kind::result) out.append(R"("result":)").append(text);
  if (kind == Kind::error) out.append(R"("error":)").append(quote(text));
  if (is_final) out.append(R"(,"final":true)");
  if (kind == Kind::hand_back) out.append(R"("hand_back":true)");
  if (!details.empty()) out.append(R"(,"run":)").append(details);
  out += '}';
}

}  // namespace brood::wire
