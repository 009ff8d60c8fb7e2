#include "common/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace brood {

namespace asio = boost::asio;

EventLoop::EventLoop() : context_(std::make_unique<asio::io_context>(1)) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  const auto work = asio::make_work_guard(*context_);
  context_->run();
}

void EventLoop::stop() { context_->stop(); }
void EventLoop::post(std::function<void()> job) { asio::post(*context_, std::move(job)); }

struct Timer::State {
  explicit State(asio::io_context& context) : timer(context) {}
  asio::steady_timer timer;
  // Asio cannot cancel a wait that is already due, so each one checks that it is still the latest.
  std::uint64_t latest = 0;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(loop.context())) {}

void Timer::set(Seconds delay, std::function<void()> job) {
  state_->timer.expires_at(after(Clock::now(), delay));
  state_->timer.async_wait([weak = std::weak_ptr(state_), wait = ++state_->latest,
                            job = std::move(job)](boost::system::error_code) {
    if (const auto state = weak.lock(); state && state->latest == wait) job();
  });
}

void Timer::repeat(Seconds period, std::function<void()> job) {
  set(period, [this, period, job = std::move(job)] {
    repeat(period, job);
    job();
  });
}

struct SideThread::State {
  explicit State(std::size_t threads) : pool(threads) {}

  asio::thread_pool pool;
};

SideThread::SideThread(std::size_t threads) : state_(std::make_unique<State>(threads)) {}
SideThread::~SideThread() { state_->pool.join(); }
void SideThread::post(std::function<void()> job) { asio::post(state_->pool, std::move(job)); }

}  // namespace brood
