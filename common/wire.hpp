// What producers, routers and workers say to each other. Payloads and results stay raw JSON.
// Each `read` throws `Misuse` on bad input, and each `write` appends to `out`.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/raw_json.hpp"
#include "common/time.hpp"

namespace brood::wire {

constexpr std::size_t max_batch = 10'000;
constexpr std::size_t max_name_bytes = 200;
constexpr std::size_t max_list = 256;    // Types of a worker.
constexpr std::size_t max_blobs = 2000;  // Of a task.
constexpr std::size_t max_value_bytes = 32 << 20;

/// Type names, keys and workers' names are 1 to 200 bytes without control characters.
std::string checked_name(std::string name, std::string_view what);

/// "0.5" for "0.5" and "0.5.1". Empty for a text that is no version of brood, such as "DiTEF".
std::string_view minor_version(std::string_view version);

/// What a task needs, or what a worker has.
struct Resources {
  static Resources read(const raw_json::Object& in);
  void write(std::string& out) const;
  /// Compares the hardware. `Offer::serves` compares the version.
  bool covers(const Resources& needs) const {
    return cores >= needs.cores && memory_mb >= needs.memory_mb && (gpu || !needs.gpu);
  }
  auto operator<=>(const Resources&) const = default;

  int cores = 0;
  int memory_mb = 0;
  bool gpu = false;
  /// Only a task has one: its producer's. Empty if an evaluator of any version will do.
  std::string version = {};
};

struct TaskSpec {
  static TaskSpec read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string type;
  std::string payload;
  std::string key = {};
  std::string group = {};  // Groups get equal shares of the slots.
  int max_attempts = 3;
  std::optional<Seconds> timeout = {};
  Resources needs = {};
  std::vector<std::string> blobs = {};
  /// The task may fail by chance, so every failure is final and blames no worker.
  bool may_fail = false;
};

enum class State { queued, running, done, failed, cancelled };
std::string_view name_of(State state);
State state_named(std::string_view name);
inline bool has_ended(State state) { return state != State::queued && state != State::running; }

/// What a worker says of one run, beside its result or error.
struct RunDetails {
  /// An empty `text` means that nothing is known.
  static RunDetails from_text(std::string_view text);
  std::string text() const;

  std::string worker = {};   // The worker's name.
  std::string printed = {};  // The end of the evaluator's stderr, unless an error has it already.
  std::string program = {};  // As `worker::Program::name`, if the evaluator is a user's own.
};

struct TaskStatus {
  static TaskStatus read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string id;
  std::string type;
  State state = State::queued;
  int attempts = 0;
  std::string outcome = {};  // The raw result if done, the error's text if ended otherwise.
  std::string details = {};  // The `RunDetails::text` of the run that gave the outcome.
};

/// Why a worker takes no tasks of some types.
struct Fault {
  static Fault read(const raw_json::Object& in);
  void write(std::string& out) const;
  bool operator==(const Fault&) const = default;

  std::vector<std::string> types;
  std::string cause;
};

/// A worker, as it declares itself.
struct Offer {
  static Offer read(const raw_json::Object& in);
  void write(std::string& out) const;
  /// brood's own evaluators serve only a producer of their own minor version.
  bool serves(const std::string& type, std::string_view producer_version) const;
  bool can_run(const std::string& type, const Resources& needs) const {
    return has.covers(needs) && serves(type, needs.version);
  }

  std::string id;
  std::string name;
  std::string version;
  std::vector<std::string> types;
  int slots = 1;
  Resources has;
  std::vector<Fault> faults = {};  // For the types that the worker cannot offer now.
  /// The types that have no version: those of users' programs, and those with plain payloads.
  std::vector<std::string> unversioned = {};
  /// The worker has given its slots up to the machine's owner. Its types are then among the faults.
  bool is_yielding = false;
};

struct Lease {
  static Lease read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string id;
  std::string type;
  std::string payload;
  std::optional<Seconds> timeout;
  std::vector<std::string> blobs;
  Seconds heartbeat{1};  // How often the router wants to hear that the task still runs.
};

/// How a lease ended.
struct Report {
  enum class Kind { result, error, hand_back };
  static Report read(const raw_json::Object& in);
  void write(std::string& out) const;

  std::string lease;
  Kind kind = Kind::hand_back;
  std::string text = {};     // The raw result, or the error's text.
  std::string details = {};  // A `RunDetails::text`.
  bool is_final = false;     // The error is the task's outcome, and no fault of the worker.
};

template <class Item>
std::vector<Item> read_all(std::string_view array) {
  std::vector<Item> items;
  for (const auto& in : raw_json::objects(array, max_batch)) items.push_back(Item::read(in));
  return items;
}

template <class Item>
std::string write_all(const std::vector<Item>& items) {
  return raw_json::array_of(items, [](std::string& out, const Item& item) { item.write(out); });
}

template <class Item>
std::string to_text(const Item& item) {
  std::string out;
  item.write(out);
  return out;
}

}  // namespace brood::wire
