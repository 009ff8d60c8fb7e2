// One thread's loop of sockets and timers. Asio stays behind it, as it is slow to compile.
#pragma once

#include <functional>
#include <memory>

#include "common/time.hpp"

namespace boost::asio {
class io_context;
}

namespace brood {

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Runs until `stop`.
  void run();
  /// May be called from any thread, as may `post`.
  void stop();
  void post(std::function<void()> job);

  boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

/// Calls a job on the loop later. Setting it again, or destroying it, drops the earlier job.
class Timer {
 public:
  explicit Timer(EventLoop& loop);

  void set(Seconds delay, std::function<void()> job);
  void repeat(Seconds period, std::function<void()> job);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A thread that does blocking jobs in order, so that an event loop need not. Several threads only
/// begin them in order.
class SideThread {
 public:
  explicit SideThread(std::size_t threads = 1);
  /// Finishes the jobs that were posted.
  ~SideThread();

  void post(std::function<void()> job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood
