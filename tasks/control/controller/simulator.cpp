#include "tasks/control/controller/simulator.hpp"

#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include "common/running_time.hpp"
#include "tasks/contract/episodes_task.hpp"

namespace brood::controller {
namespace {

constexpr std::size_t kept_error_bytes = 2000;
constexpr std::size_t max_answer_bytes = 64 << 20;
constexpr int check_period_ms = 50;
constexpr std::string_view white_space = " \t\r\n";

/// False once the pipe is closed. One read is enough, as the caller polls.
bool read_some(const Descriptor& pipe, std::string& text) {
  std::array<char, 1 << 16> piece;  // NOLINT(*-member-init): `read` fills it.
  const auto size = read(pipe.get(), piece.data(), piece.size());
  if (size > 0) text.append(piece.data(), size);
  return size != 0;
}

std::string_view advice_on(std::string_view answer) {
  if (!answer.starts_with('{') || answer.find("}\n") < answer.size() - 2)
    return "It must print one line of JSON for each request, and all else to stderr.";
  const bool has_c_spelling =
      answer.find("nan") != std::string_view::npos || answer.find("inf") != std::string_view::npos;
  return has_c_spelling ? "A number in it may be NaN or infinite." : "";
}

}  // namespace

Simulator::Simulator(const Command& command, Seconds timeout)
    : name_(fmt::to_string(fmt::join(command, " "))), timeout_(timeout), process_(command) {
  ask("describe", describe_request, [&](auto answer) { description_ = Description::read(answer); });
  if (description_.agents == 1) return;
  ask("reset", reset_request(std::array{first_training_seed}),
      [&](auto answer) { description_.settle_agents(answer); });
}

/// The program gets a moment to close its files and connections.
Simulator::~Simulator() {
  process_.close_input();
  process_.await_end(Seconds(0.5));
}

std::vector<EpisodeState> Simulator::reset(std::span<const std::int64_t> seeds) {
  std::vector episodes(seeds.size(),
                       EpisodeState{.outputs = std::vector<float>(description_.output_size())});
  ask("reset", reset_request(seeds),
      [&](auto answer) { read_reset(answer, description_, episodes); });
  return episodes;
}

void Simulator::step(std::span<EpisodeState> episodes) {
  ask("step", step_request(description_, episodes),
      [&](auto answer) { read_step(answer, description_, episodes); });
}

void Simulator::fail(const std::string& fault) {
  collect_errors();
  throw Error("the simulator `{:.200}` {}{}{}", name_, fault,
              errors_.empty() ? "" : "\nThe end of its stderr:\n", errors_);
}

void Simulator::ask(std::string_view what, std::string_view request,
                    const std::function<void(std::string_view)>& read) {
  exchange(what, request);
  try {
    read(output_);
  } catch (const Error& error) {
    const std::string_view answer(output_.data(), output_.find_last_not_of(white_space) + 1);
    const std::string_view advice = advice_on(answer);
    fail(fmt::format("printed something other than an answer to \"{}\" ({}): {:.300}{}{}", what,
                     error.what(), answer, advice.empty() ? "" : "\n", advice));
  }
}

void Simulator::exchange(std::string_view what, std::string_view request) {
  output_.clear();
  std::array<pollfd, 3> pipes{{{.fd = process_.input().get(), .events = POLLOUT, .revents = 0},
                               {.fd = process_.output().get(), .events = POLLIN, .revents = 0},
                               {.fd = process_.errors().get(), .events = POLLIN, .revents = 0}}};
  auto& [to_input, from_output, from_errors] = pipes;
  for (const Seconds start = running_time();;) {
    if (to_input.fd >= 0) {
      const auto size = write(to_input.fd, request.data(), request.size());
      if (size > 0) request.remove_prefix(size);
      if (request.empty() || (size < 0 && errno != EAGAIN)) to_input.fd = -1;
    }
    const bool is_silent = poll(pipes.data(), pipes.size(), check_period_ms) == 0;
    if (from_errors.revents != 0) collect_errors();
    if ((from_errors.revents & POLLHUP) != 0) from_errors.fd = -1;
    const std::size_t known = output_.size();
    if (from_output.revents != 0 && !read_some(process_.output(), output_)) from_output.fd = -1;
    if (known == 0) output_.erase(0, output_.find_first_not_of(white_space));
    if (output_.find('\n', known) != std::string::npos) return;

    if (output_.size() > max_answer_bytes)
      fail(fmt::format("printed a line of more than {} bytes", max_answer_bytes));
    const bool has_ended = is_silent && process_.has_exited();
    if (!has_ended && running_time() - start < timeout_) continue;
    const std::string printed =
        output_.empty() ? "" : fmt::format(", after printing {:.300}", output_);
    if (has_ended)
      fail(fmt::format("{} without answering \"{}\"{}", process_.end(), what, printed));
    fail(fmt::format(
        "hangs: it has not answered \"{}\" within {} s{}. It must end each answer with a line "
        "break, and flush stdout. If it is only slow, raise --simulator-timeout",
        what, timeout_.count(), printed));
  }
}

void Simulator::collect_errors() {
  read_some(process_.errors(), errors_);
  errors_.erase(0, errors_.size() - std::min(errors_.size(), kept_error_bytes));
}

}  // namespace brood::controller
