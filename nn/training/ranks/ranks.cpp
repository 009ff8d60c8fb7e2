#include "nn/training/ranks/ranks.hpp"

#include <sys/mman.h>

#include <fstream>
#include <thread>

namespace brood::nn::ranks {
namespace {

constexpr int collecting = 2;  // A tag beside the phases.

/// MPICH removes its shared memory only in MPI_Finalize, which a killed rank never reaches. After
/// MPI_Init, all ranks have mapped it, and none needs its name.
void unlink_shared_memory() {
  std::ifstream mappings("/proc/self/maps");
  for (std::string line; std::getline(mappings, line);) {
    const std::size_t name = line.rfind("/mpich_shm_");
    if (name != std::string::npos) shm_unlink(&line[name]);
  }
}

}  // namespace

Ranks Ranks::join() {
  Ranks ranks;
  MPI_Init(nullptr, nullptr);
  unlink_shared_memory();
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.own_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.count_);
  return ranks;
}

void Ranks::leave() { MPI_Finalize(); }

void Ranks::send(std::span<const float> values, int to, Phase phase, Transfers& transfers) {
  book(Activity::computing);
  MPI_Isend_c(values.data(), std::ssize(values), MPI_FLOAT, to, static_cast<int>(phase),
              MPI_COMM_WORLD, &transfers.emplace_back());
  ++(phase == Phase::forward ? usage_.forward_messages : usage_.backward_messages);
  usage_.bytes += static_cast<std::int64_t>(values.size_bytes());
  book(Activity::communicating);
}

void Ranks::receive(std::span<float> values, int from, Phase phase, Transfers& transfers) {
  book(Activity::computing);
  MPI_Irecv_c(values.data(), std::ssize(values), MPI_FLOAT, from, static_cast<int>(phase),
              MPI_COMM_WORLD, &transfers.emplace_back());
  book(Activity::communicating);
}

void Ranks::nudge(Transfers& transfers) {
  if (transfers.empty()) return;
  book(Activity::computing);
  int done = 0;
  MPI_Test(&transfers.back(), &done, MPI_STATUS_IGNORE);
  book(Activity::communicating);
}

void Ranks::await(Transfers& transfers) {
  book(Activity::computing);
  for (MPI_Request& transfer : transfers) {
    for (int done = 0; done == 0;) {
      MPI_Test(&transfer, &done, MPI_STATUS_IGNORE);
      // MPI_Wait would spin, and starve the awaited rank where there are more ranks than cores.
      if (done == 0) std::this_thread::yield();
      book(done == 0 ? Activity::idle : Activity::communicating);
    }
  }
  transfers.clear();
}

std::string Ranks::share(std::string text) {
  if (count_ == 1) return text;
  Transfers transfers;
  std::uint64_t size = text.size();
  MPI_Ibcast(&size, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &transfers.emplace_back());
  await(transfers);
  text.resize(size);
  MPI_Ibcast_c(text.data(), std::ssize(text), MPI_BYTE, 0, MPI_COMM_WORLD,
               &transfers.emplace_back());
  await(transfers);
  return text;
}

std::vector<std::string> Ranks::collect(std::string_view bytes) {
  book(Activity::computing);
  std::vector<std::string> all;
  if (own_ == 0) {
    all.emplace_back(bytes);
  } else {
    MPI_Send_c(bytes.data(), std::ssize(bytes), MPI_BYTE, 0, collecting, MPI_COMM_WORLD);
  }
  for (int from = 1; own_ == 0 && from < count_; ++from) {
    MPI_Status status{};
    MPI_Count size = 0;
    MPI_Probe(from, collecting, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &size);
    MPI_Recv_c(all.emplace_back(size, '\0').data(), size, MPI_BYTE, from, collecting,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  book(count_ == 1 ? Activity::computing : Activity::communicating);
  return all;
}

Usage Ranks::take_usage() {
  book(Activity::computing);
  return std::exchange(usage_, {});
}

void Ranks::book(Activity activity) {
  const Time now = Clock::now();
  usage_.spend(activity, now - std::exchange(booked_, now));
}

}  // namespace brood::nn::ranks
