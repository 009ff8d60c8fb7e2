// Shows how far a long job has come: a bar on a terminal, and else a line now and then.
#pragma once

#include "common/log.hpp"
#include "common/time.hpp"

namespace brood {

class Progress {
 public:
  Progress(std::string job, std::size_t total) : job_(std::move(job)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (on_terminal_) log::set_status("");
  }

  void advance(std::size_t steps = 1) {
    done_ += steps;
    if (since(shown_) < Seconds(on_terminal_ ? 0.1 : 5)) return;
    shown_ = Clock::now();
    constexpr std::size_t width = 20;
    const std::string line = fmt::format("[{:<{}}] {}: {} of {}",
                                         std::string(std::min(width, width * done_ / total_), '#'),
                                         width, log::one_line(job_), done_, total_);
    on_terminal_ ? log::set_status(line) : log::info("{}", line);
  }

 private:
  std::string job_;
  std::size_t total_;
  std::size_t done_ = 0;
  bool on_terminal_ = log::on_terminal();
  Time shown_ = Clock::now();
};

}  // namespace brood
