// Tells whether a program printed before it read its task. Such output belongs to an earlier task.
//
// A look at the two pipes cannot tell: a program that prints a second answer reads its next task
// microseconds later. But epoll lists descriptors in the order in which they became ready.
#pragma once

#include "common/process.hpp"

namespace brood::worker {

class PipeOrder {
 public:
  /// Call before the task is written.
  explicit PipeOrder(const Process& process);

  /// Call when output is waiting, before that output is read.
  bool printed_before_reading();

 private:
  const Process& process_;
  Descriptor events_;
  bool has_read_ = false;
};

}  // namespace brood::worker
