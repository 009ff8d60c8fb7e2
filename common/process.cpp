#include "common/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>
#include <ranges>
#include <sstream>
#include <thread>

#include "common/supervisor.hpp"

namespace brood {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Error("cannot make a pipe: {}", last_system_error());
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }
  Descriptor read_end;
  Descriptor write_end;
};

Descriptor non_blocking(Descriptor file) {
  fcntl(file.get(), F_SETFL, O_NONBLOCK);
  return file;
}

/// The next of a supervisor's reports. Empty if it has exited.
std::optional<int> next_report(const Descriptor& reports) {
  int number = 0;
  if (TEMP_FAILURE_RETRY(read(reports.get(), &number, sizeof number)) <= 0) return std::nullopt;
  return number;
}

std::uint64_t writable_shared_bytes(const fs::path& process) {
  std::uint64_t total = 0;
  std::ifstream maps(process / "maps");
  for (std::string line; std::getline(maps, line);) {
    // START-END PERMISSIONS ...
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> permissions;
    if (permissions.starts_with("rw") && permissions.ends_with('s')) total += end - start;
  }
  return total;
}

std::uint64_t own_bytes_of(const fs::path& process) {
  std::uint64_t private_kb = 0;
  std::uint64_t shared_kb = 0;
  std::ifstream status(process / "status");
  for (std::string word; status >> word;) {
    if (word == "RssAnon:") status >> private_kb;
    if (word == "RssShmem:") status >> shared_kb;
  }
  // The kernel counts a file on a tmpfs as shared memory, even if it is mapped only to be read.
  return (private_kb << 10) +
         (shared_kb == 0 ? 0 : std::min(shared_kb << 10, writable_shared_bytes(process)));
}

std::uint64_t own_bytes_below(const fs::path& process) {
  std::uint64_t total = 0;
  std::error_code gone;
  for (fs::directory_iterator thread(process / "task", gone), end; thread != end;
       thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (std::string child; children >> child;)
      total += own_bytes_of("/proc/" + child) + own_bytes_below("/proc/" + child);
  }
  return total;
}

std::string describe_ending(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (WIFSTOPPED(status))
    return "tried to use the terminal, as a prompt for a password does, and was ended";
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                     sigdescr_np(WTERMSIG(status)));
}

}  // namespace

Command split_command(std::string_view text) {
  Command words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool escapes =
        c == '\\' && i + 1 < text.size() &&
        (quote == 0 || (quote == '"' && (text[i + 1] == '"' || text[i + 1] == '\\')));
    if (escapes) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Misuse("the command `{}` has an unclosed {}", text, quote);
  if (words.empty()) throw Misuse("the command is empty");
  return words;
}

bool can_run(const std::string& program) {
  const auto runnable = [](const fs::path& file) {
    return access(file.c_str(), X_OK) == 0 && !fs::is_directory(file);
  };
  if (program.find('/') != std::string::npos) return runnable(program);
  const char* path = std::getenv("PATH");
  for (const auto folder :
       std::string_view(path == nullptr ? "/bin:/usr/bin" : path) | std::views::split(':')) {
    if (runnable(fs::path(folder.begin(), folder.end()) / program)) return true;
  }
  return false;
}

fs::path bundled_program(const std::string& name, const char* symbol) {
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, symbol), &library);
  // `./run install` puts it beside the library, and conda among the programs.
  const fs::path folder = fs::path(library.dli_fname).parent_path();
  return fs::exists(folder / name) ? folder / name : folder / "../bin" / name;
}

Process::Process(const Command& command) {
  Pipe input;
  Pipe output;
  Pipe errors;
  Pipe lifeline;
  Pipe reports;
  supervisor_ = start_supervised(command, {.input = input.read_end.get(),
                                           .output = output.write_end.get(),
                                           .errors = errors.write_end.get(),
                                           .lifeline = lifeline.read_end.get(),
                                           .reports = reports.write_end.get()});
  reports.write_end = Descriptor();
  reports_ = std::move(reports.read_end);
  lifeline_ = std::move(lifeline.write_end);
  input_ = non_blocking(std::move(input.write_end));
  output_ = non_blocking(std::move(output.read_end));
  errors_ = non_blocking(std::move(errors.read_end));
  program_ = next_report(reports_).value_or(-ECHILD);
  if (program_ < 0) {
    end();
    throw Error("cannot start {}: {}", command.front(), std::generic_category().message(-program_));
  }
}

bool Process::has_exited() const {
  pollfd report{.fd = reports_.get(), .events = POLLIN, .revents = 0};
  return poll(&report, 1, 0) > 0;
}

std::uint64_t Process::own_memory_bytes() const {
  return own_bytes_below(fmt::format("/proc/{}", supervisor_));
}

void Process::terminate() const {
  // After the exit, the group's number may belong to another process.
  if (supervisor_ != 0 && !has_exited()) kill(-program_, SIGTERM);
}

void Process::await_end(Seconds limit) const {
  pollfd from_errors{.fd = errors_.get(), .events = POLLIN, .revents = 0};
  std::array<char, 4096> discarded{};
  for (const Time start = Clock::now(); since(start) < limit;) {
    poll(&from_errors, 1, 10);
    if (read(errors_.get(), discarded.data(), discarded.size()) == 0) return;
  }
}

std::string Process::end() {
  if (supervisor_ == 0) return "has ended";
  lifeline_ = Descriptor();
  kill(supervisor_, SIGCONT);  // Somebody may have stopped it.
  waitpid(std::exchange(supervisor_, 0), nullptr, 0);
  return describe_ending(next_report(reports_).value_or(W_EXITCODE(0, SIGKILL)));
}

void drain(const Descriptor& pipe, std::string& text) {
  std::array<char, 4096> piece{};
  for (ssize_t size = 0; (size = read(pipe.get(), piece.data(), piece.size())) > 0;)
    text.append(piece.data(), size);
}

std::string output_of(const Command& command, std::ostream* log) {
  Process process(command);
  process.close_input();
  std::array<std::string, 2> texts;
  for (bool exited = false; !exited;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    exited = process.has_exited();
    drain(process.output(), texts[0]);
    drain(process.errors(), texts[1]);
    if (log != nullptr) *log << std::exchange(texts[1], "");
  }
  const std::string ending = process.end();
  if (ending != "exited with status 0") {
    const std::string& said = texts[texts[1].empty() ? 0 : 1];
    throw Error("{} {}{}{}", command.front(), ending, said.empty() ? "" : ": ",
                said.substr(std::max<std::size_t>(said.size(), 4000) - 4000));
  }
  return texts[0];
}

}  // namespace brood
