#include "worker/pipe_order.hpp"

#include <fcntl.h>
#include <sys/epoll.h>

#include <array>

namespace brood::worker {

PipeOrder::PipeOrder(const Process& process)
    : process_(process), events_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!events_) throw Error("cannot be watched: {}", last_system_error());
  // A read wakes the writer only if the pipe was full. A pipe of one page is full with any data.
  // Shrinking fails only if much of the last task is unread, and then the order says nothing.
  has_read_ = fcntl(process.input().get(), F_SETPIPE_SZ, 1) < 0;
  const auto watch = [&](const Descriptor& pipe, std::uint32_t readiness) {
    epoll_event event{.events = readiness | EPOLLET, .data = {.fd = pipe.get()}};
    epoll_ctl(events_.get(), EPOLL_CTL_ADD, pipe.get(), &event);
  };
  watch(process.input(), EPOLLOUT);
  epoll_event still_empty{};
  epoll_wait(events_.get(), &still_empty, 1, 0);
  watch(process.output(), EPOLLIN);
}

bool PipeOrder::printed_before_reading() {
  if (has_read_) return false;
  std::array<epoll_event, 2> ready{};
  const int count = epoll_wait(events_.get(), ready.data(), ready.size(), 0);
  has_read_ = count > 0 && ready[0].data.fd == process_.input().get();
  return count > 0 && !has_read_;
}

}  // namespace brood::worker
