#include "worker/evaluator.hpp"

#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/crypto.hpp"
#include "common/log.hpp"
#include "common/running_time.hpp"
#include "worker/pipe_order.hpp"

namespace brood::worker {
namespace {

using Kind = wire::Report::Kind;

constexpr std::size_t kept_error_bytes = 4000;
constexpr std::size_t shown_output_bytes = 300;
/// Leaves room for the envelope in which a result goes to the router.
constexpr std::size_t max_answer_bytes = wire::max_value_bytes - (128 << 10);

constexpr Seconds longest_first_listening{0.3};
/// For a user's program to remove its temporary files and shared memory.
constexpr Seconds time_to_exit{0.5};

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

std::string_view excerpt(std::string_view output) {
  return output.substr(0, std::min(shown_output_bytes, output.find_last_not_of("\r\n") + 1));
}

enum class Reading { some, none, closed };

Reading append_from(const Descriptor& pipe, std::string& text) {
  std::array<char, 1 << 16> piece;  // NOLINT(*-member-init): `read` fills it.
  const auto size = read(pipe.get(), piece.data(), piece.size());
  if (size <= 0) return size == 0 ? Reading::closed : Reading::none;
  text.append(piece.data(), size);
  return Reading::some;
}

Evaluator::Answer understand(const std::string& line) {
  try {
    const raw_json::Object answer(line);
    if (const auto error = answer.find("error"); error && error != "null") {
      return {.kind = Kind::error,
              .text = error->starts_with('"') ? answer.required_text("error") : std::string(*error),
              .is_final = answer.find("final") == "true"};
    }
    Evaluator::Answer understood{.kind = Kind::result, .text = std::string(answer.at("result"))};
    understood.blobs = answer.texts("outbox");
    understood.spent = answer.texts("spent");
    if (!std::ranges::all_of(understood.blobs, is_sha256))
      throw Misuse("outbox must list SHA-256 hashes");
    return understood;
  } catch (const Misuse& error) {
    throw Error(R"(printed something other than one line of {{"result"}} or {{"error"}} ({}): {})",
                error.what(), excerpt(line));
  }
}

}  // namespace

Evaluator::Answer Evaluator::ask(std::string line, const Limits& limits,
                                 const std::stop_token& stop) {
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  line += '\n';
  try {
    std::optional<std::string> output;
    Time start;
    // A new process has no earlier task, so there are two rounds at most.
    while (!output && !stop.stop_requested()) {
      make_ready();
      start = Clock::now();
      output = exchange(line, limits, stop);
    }
    if (!output) {
      end_process();
      return {};
    }
    Answer answer = understand(*output);
    if (!program_.is_built_in)
      expect_silence(listening_time_.value_or(std::min(2 * since(start), longest_first_listening)),
                     stop);
    is_idle_ = true;
    last_answer_ = Clock::now();
    if (answer.kind == Kind::error) {
      answer.text = failure(std::move(answer.text)).text;
      return answer;
    }
    collect_errors();
    answer.printed = errors_;
    return answer;
  } catch (const Error& error) {
    if (!process_) return failure(error.what());  // The program did not start.
    Answer answer =
        failure(fmt::format("the evaluator {} {}", program_.command.front(), error.what()));
    end_process();
    return answer;
  }
}

void Evaluator::make_ready() {
  if (process_) {
    collect_errors();
    std::string stray;
    const bool closed = append_from(process_->output(), stray) == Reading::closed;
    if (!is_blank(stray)) {
      replace_for_stray(stray);
    } else if (closed || process_->has_exited()) {
      end_process();
    }
  }
  errors_.clear();
  if (!process_) process_ = std::make_unique<Process>(program_.command);
}

void Evaluator::end_process() {
  if (process_ && !program_.is_built_in) {
    process_->close_input();
    if (!is_idle_) process_->terminate();
    process_->await_end(time_to_exit);
  }
  process_.reset();
  is_idle_ = false;
}

void Evaluator::replace_for_stray(const std::string& output) {
  log::warn("the program `{:.200}` is broken, and is started anew: after its answer it printed {}",
            fmt::to_string(fmt::join(program_.command, " ")), excerpt(output));
  listening_time_ = 2 * since(last_answer_) + longest_first_listening;
  is_idle_ = false;
  end_process();
}

void Evaluator::expect_silence(Seconds time, const std::stop_token& stop) {
  pollfd from_output{.fd = process_->output().get(), .events = POLLIN, .revents = 0};
  std::string stray;
  for (const Time start = Clock::now(); since(start) < time && !stop.stop_requested();) {
    poll(&from_output, 1, 10);
    collect_errors();
    if (append_from(process_->output(), stray) == Reading::closed) break;
    if (is_blank(stray)) continue;
    listening_time_ = std::max(time, 2 * since(start) + longest_first_listening);
    throw Error(
        "is broken: `{:.200}` must print one line for each task, but after its answer it printed "
        "{}",
        fmt::to_string(fmt::join(program_.command, " ")), excerpt(stray));
  }
  listening_time_ = Seconds(0);
}

std::optional<std::string> Evaluator::exchange(std::string_view line, const Limits& limits,
                                               const std::stop_token& stop) {
  const Seconds start = running_time();
  Time last_check = Clock::now();
  std::string output;
  std::optional<PipeOrder> order;
  if (std::exchange(is_idle_, false) && !program_.is_built_in) order.emplace(*process_);
  std::array<pollfd, 3> pipes{{{.fd = process_->input().get(), .events = POLLOUT, .revents = 0},
                               {.fd = process_->output().get(), .events = POLLIN, .revents = 0},
                               {.fd = process_->errors().get(), .events = POLLIN, .revents = 0}}};
  auto& [to_input, from_output, from_errors] = pipes;
  while (!stop.stop_requested()) {
    // Checked before reading, so that output from just before the exit is not missed.
    const bool exited = process_->has_exited();
    poll(pipes.data(), pipes.size(), exited ? 0 : static_cast<int>(limits.check_period.count()));
    if (to_input.revents != 0) {
      const auto size = write(to_input.fd, line.data(), line.size());
      if (size > 0) line.remove_prefix(size);
      if (line.empty() || (size < 0 && errno != EAGAIN)) to_input.fd = -1;
    }
    if (from_errors.revents != 0) collect_errors();
    if ((from_errors.revents & POLLHUP) != 0) from_errors.fd = -1;

    const std::size_t known = output.size();
    const bool is_readable = from_output.revents != 0;
    const bool is_early = is_readable && order && order->printed_before_reading();
    const Reading reading = is_readable ? append_from(process_->output(), output) : Reading::none;
    if (is_early && !is_blank(output)) {
      replace_for_stray(output);
      return std::nullopt;
    }
    if (is_early) output.clear();
    if (output.find('\n', known) != std::string::npos) return output;
    if (output.size() > max_answer_bytes)
      throw Error("printed a line of more than {} bytes", max_answer_bytes);
    if (exited && reading != Reading::some) {
      collect_errors();
      throw Error("{} without an answer{}{}", process_->end(),
                  output.empty() ? "" : ", after printing: ", output.substr(0, shown_output_bytes));
    }
    if (reading == Reading::closed) from_output.fd = -1;
    if (since(last_check) >= limits.check_period) {
      last_check = Clock::now();
      enforce(limits, running_time() - start);
    }
  }
  return std::nullopt;
}

void Evaluator::enforce(const Limits& limits, Seconds elapsed) const {
  if (limits.timeout && elapsed > *limits.timeout) {
    throw Error("ran past the task's timeout of {} s", limits.timeout->count());
  }
  if (limits.memory_mb > 0 &&
      process_->own_memory_bytes() >> 20 > static_cast<std::uint64_t>(limits.memory_mb)) {
    throw Error("outgrew its memory limit of {} MB", limits.memory_mb);
  }
}

void Evaluator::collect_errors() {
  if (process_) append_from(process_->errors(), errors_);
  errors_.erase(0, errors_.size() - std::min(errors_.size(), kept_error_bytes));
}

Evaluator::Answer Evaluator::failure(std::string cause) {
  collect_errors();
  cause.resize(std::min(cause.size(), 2 * kept_error_bytes));
  if (!errors_.empty()) cause += "\nThe end of its stderr:\n" + errors_;
  return {.kind = Kind::error, .text = std::move(cause)};
}

}  // namespace brood::worker
