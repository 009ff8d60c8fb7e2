// The supervisor is a fork of a process with threads, so it keeps to system calls: it takes no
// lock and allocates nothing.
#include "common/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>

#include "common/files.hpp"

namespace brood {
namespace {

constexpr int lifeline_number = 3;
constexpr int reports_number = 4;

sigset_t all_signals() {
  sigset_t signals;
  sigfillset(&signals);
  return signals;
}

/// Moves the files to 0, 1, 2 ... and closes all others.
void keep_only(const SupervisorFiles& files) {
  std::array numbers{files.input, files.output, files.errors, files.lifeline, files.reports};
  for (int& number : numbers) number = fcntl(number, F_DUPFD, reports_number + 1);
  for (int target = 0; const int number : numbers) dup2(number, target++);
  closefrom(reports_number + 1);
  fcntl(reports_number, F_SETFD, FD_CLOEXEC);
}

/// The pid, or the negated `errno`.
pid_t spawn_program(char* const* arguments) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals = all_signals();
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, arguments[0], nullptr, &attributes, arguments, environ);
  return error == 0 ? pid : -error;
}

void report_number(int number) {
  [[maybe_unused]] const auto written = write(reports_number, &number, sizeof number);
}

/// `waitpid`, which also removes the file that LLVM's OpenMP runtime keeps for the process. The
/// runtime itself removes that file only at a clean exit.
pid_t reap(pid_t child, int* status, int options) {
  const pid_t pid = waitpid(child, status, options);
  if (pid <= 0 || (status != nullptr && WIFSTOPPED(*status))) return pid;
  std::array<char, 80> path{"/dev/shm/__KMP_REGISTERED_LIB_"};
  char* end = std::to_chars(std::ranges::find(path, '\0'), &path[50], pid).ptr;
  *end++ = '_';
  std::to_chars(end, &path.back(), getuid());
  unlink(path.data());
  return pid;
}

/// Reaps children, and reports on the program, until the lifeline closes.
void watch_program(pid_t program) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  std::array<pollfd, 2> events{
      {{.fd = lifeline_number, .events = POLLIN, .revents = 0},
       {.fd = signalfd(-1, &signals, SFD_NONBLOCK), .events = POLLIN, .revents = 0}}};
  auto& [lifeline, children] = events;
  while (lifeline.revents == 0) {
    poll(events.data(), events.size(), -1);
    signalfd_siginfo taken{};
    [[maybe_unused]] const auto size = read(children.fd, &taken, sizeof taken);
    int status = 0;
    for (pid_t child = 0; (child = reap(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
      const bool may_go_on =
          WIFSTOPPED(status) && WSTOPSIG(status) != SIGTTIN && WSTOPSIG(status) != SIGTTOU;
      if (child == program && !may_go_on) report_number(status);
    }
  }
}

/// False if there was no child to end. The children of an ended child pass to the supervisor.
bool end_some_children() {
  std::array<char, 4096> list{};
  const Descriptor file(open("/proc/thread-self/children", O_RDONLY));
  const char* const end = list.data() + std::max<ssize_t>(0, read(file.get(), list.data(), 4096));
  bool ended_one = false;
  for (const char* next = list.data(); next < end;) {
    pid_t child = 0;
    next = std::from_chars(next, end, child).ptr + 1;
    // Reaping fails for a number that the buffer cut short, as that number is no child's pid.
    const pid_t reaped = child > 0 ? reap(child, nullptr, WNOHANG) : -1;
    if (reaped > 0 || (reaped == 0 && kill(child, SIGKILL) == 0 && reap(child, nullptr, 0) > 0))
      ended_one = true;
  }
  return ended_one;
}

[[noreturn]] void supervise(char* const* arguments, const SupervisorFiles& files) {
  const sigset_t signals = all_signals();
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  setpgid(0, 0);
  prctl(PR_SET_NAME, "supervisor");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  keep_only(files);

  const pid_t program = spawn_program(arguments);
  for (int number = 0; number < lifeline_number; ++number) close(number);
  if (program > 0) {
    // When the lifeline closes, the kernel signals the owner of its read end. So the program's
    // process group ends even if the supervisor was killed along with brood.
    fcntl(lifeline_number, F_SETOWN, -program);
    fcntl(lifeline_number, F_SETSIG, SIGKILL);
    fcntl(lifeline_number, F_SETFL, O_ASYNC);
  }
  report_number(program);
  watch_program(program);
  while (end_some_children()) {
  }
  _exit(0);
}

}  // namespace

pid_t start_supervised(std::vector<std::string> command, const SupervisorFiles& files) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const pid_t pid = _Fork();
  if (pid < 0) throw Error("cannot start {}: {}", command.front(), last_system_error());
  if (pid == 0) supervise(arguments.data(), files);
  return pid;
}

}  // namespace brood
