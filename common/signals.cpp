// A signal's handler may not remove files, and other threads would go on writing them. So the
// handler starts the program anew in the same process. That ends all threads and frees all locks,
// while the signal stays pending. The new program cleans up, and then lets the signal through.
#include "common/signals.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <thread>

#include "common/files.hpp"
#include "common/stopping.hpp"
#include "common/temporary_root.hpp"

namespace brood {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP};
constexpr const char* clean_up_flag = "--clean-up";
constexpr std::array<const char*, 3> plain_clean_up{"brood", clean_up_flag, nullptr};
std::atomic<const char* const*> clean_up_command = plain_clean_up.data();

sigset_t ending_set() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : ending_signals) sigaddset(&signals, number);
  return signals;
}

/// As SIGHUP is under nohup.
bool is_ignored(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void restart_to_clean_up(int number) {
  raise(number);
  execv("/proc/self/exe", const_cast<char* const*>(clean_up_command.load()));
  std::signal(number, SIG_DFL);
}

bool is_any_pending() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(ending_signals,
                             [&](int number) { return sigismember(&pending, number) == 1; });
}

void clean_up_and_end(std::span<char*> paths) {
  // Supervisors end at once. The limit is for children that a shell left to the process.
  for (const Time start = Clock::now();
       waitpid(-1, nullptr, WNOHANG) >= 0 && since(start) < Seconds(2);)
    sleep_for(Seconds(0.002), {});
  remove_abandoned_roots();
  // An empty word parts the two lists of `remove_on_signal`.
  for (bool is_whole = true; const char* path : paths) {
    std::error_code ignored;
    is_whole = is_whole && *path != '\0';
    if (is_whole) fs::remove_all(path, ignored);
    if (!is_whole) rmdir(path);
  }
  const sigset_t signals = ending_set();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace

void clean_up_on_signals(std::span<char*> arguments) {
  if (arguments.size() > 1 && arguments[1] == std::string_view(clean_up_flag) && is_any_pending())
    clean_up_and_end(arguments.subspan(2));
  struct sigaction action{};
  action.sa_handler = restart_to_clean_up;
  action.sa_mask = ending_set();
  for (const int number : ending_signals) {
    if (!is_ignored(number)) sigaction(number, &action, nullptr);
  }
}

void remove_on_signal(const std::vector<fs::path>& whole, const std::vector<fs::path>& folders) {
  struct Arguments {
    std::vector<fs::path> paths;
    std::vector<const char*> words = {"brood", clean_up_flag};
  };
  // Never freed, as a handler may read them at any moment.
  static auto* const all = new std::deque<Arguments>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto& [paths, words] = all->emplace_back();
  paths = whole;
  paths.emplace_back();
  paths.insert(paths.end(), folders.begin(), folders.end());
  for (const fs::path& path : paths) words.push_back(path.c_str());
  words.push_back(nullptr);
  clean_up_command = words.data();
}

std::stop_token stop_on_signals() {
  sigset_t signals = ending_set();
  // A signal that is waited for arrives even if it is ignored.
  if (is_ignored(SIGHUP)) sigdelset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
  }).detach();
  return source.get_token();
}

void terminate_when_input_closes() {
  // The thread inherits the mask, and so never takes a signal that `stop_on_signals` waits for.
  const sigset_t signals = ending_set();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  std::thread([] {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) {
    }
    kill(getpid(), SIGTERM);
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace brood
