// The processes of one training, and their messages, on MPI.
#pragma once

#include <mpi.h>

#include <span>

#include "common/files.hpp"
#include "nn/training/ranks/usage.hpp"

namespace brood::nn::ranks {

/// Sends or receipts that are under way. Their memory must stay until they are awaited.
using Transfers = std::vector<MPI_Request>;

class Ranks {
 public:
  enum class Phase { forward, backward };

  /// One rank, which starts no MPI.
  Ranks() = default;
  /// For a process that mpiexec started. One that ends without `leave` has it end all the others.
  static Ranks join();
  void leave();

  int own() const { return own_; }
  int count() const { return count_; }

  // Between two ranks, the messages of one phase are received in the order of sending.
  void send(std::span<const float> values, int to, Phase phase, Transfers& transfers);
  void receive(std::span<float> values, int from, Phase phase, Transfers& transfers);
  /// MPI moves messages only inside its calls, so call this between computations.
  void nudge(Transfers& transfers);
  void await(Transfers& transfers);

  // Every rank must make these calls.
  /// Gives each rank the text of rank 0.
  std::string share(std::string text);
  /// Gives rank 0 each rank's bytes, and the others nothing.
  std::vector<std::string> collect(std::string_view bytes);

  /// Since the last call.
  Usage take_usage();

 private:
  /// The time since the last booking went into this.
  void book(Activity activity);

  int own_ = 0;
  int count_ = 1;
  Usage usage_;
  Time booked_ = Clock::now();
};

}  // namespace brood::nn::ranks
