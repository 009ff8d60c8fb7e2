#include "common/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <ranges>
#include <thread>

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

/// Starts a process group whose descriptors 0, 1, 2 ... are `files`, and which has no others.
pid_t spawn(const Command& command, const std::array<int, 4>& files) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int count = 0;
  for (const int file : files) posix_spawn_file_actions_adddup2(&actions, file, count++);
  posix_spawn_file_actions_addclosefrom_np(&actions, count);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  Command words = command;
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t pid = 0;
  errno = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  const std::string cause = errno == 0 ? "" : last_system_error();
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (!cause.empty()) throw Error("cannot start {}: {}", command.front(), cause);
  return pid;
}

std::uint64_t resident_pages(const fs::path& process) {
  std::uint64_t size = 0;
  std::uint64_t pages = 0;
  std::ifstream(process / "statm") >> size >> pages;
  std::error_code gone;
  for (fs::directory_iterator thread(process / "task", gone), end; thread != end;
       thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (std::string child; children >> child;) pages += resident_pages("/proc/" + child);
  }
  return pages;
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

Process::Process(const Command& command) {
  Pipe input;
  Pipe output;
  Pipe errors;
  Pipe lifeline;
  pid_ = spawn(command, {input.read_end.get(), output.write_end.get(), errors.write_end.get(),
                         lifeline.read_end.get()});
  // The child holds the lifeline's read end. When our end closes, even through `kill -9`, the
  // kernel signals that end's owner: here the child's whole process group, with SIGKILL.
  fcntl(lifeline.read_end.get(), F_SETOWN, -pid_);
  fcntl(lifeline.read_end.get(), F_SETSIG, SIGKILL);
  fcntl(lifeline.read_end.get(), F_SETFL, O_ASYNC);
  lifeline_ = std::move(lifeline.write_end);
  input_ = non_blocking(std::move(input.write_end));
  output_ = non_blocking(std::move(output.read_end));
  errors_ = non_blocking(std::move(errors.read_end));
}

bool Process::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::uint64_t Process::resident_bytes() const {
  return resident_pages(fmt::format("/proc/{}", pid_)) * sysconf(_SC_PAGESIZE);
}

std::string Process::end() {
  if (pid_ == 0) return "has ended";
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // In case it has left its group.
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFSIGNALED(status) ? fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                                           sigdescr_np(WTERMSIG(status)))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::string output_of(const Command& command, std::ostream* log) {
  Process process(command);
  process.close_input();
  std::array<std::string, 2> texts;
  const auto drain = [](const Descriptor& pipe, std::string& text) {
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(pipe.get(), piece.data(), piece.size())) > 0;)
      text.append(piece.data(), size);
  };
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
    throw Error("{} {}: {}", command.front(), ending,
                said.substr(std::max<std::size_t>(said.size(), 4000) - 4000));
  }
  return texts[0];
}

}  // namespace brood
