#include "nn/training/ranks/launch.hpp"

#include <iostream>

#include "common/process.hpp"
#include "nn/training/stock/engine.hpp"

namespace brood::nn::ranks {
namespace {

fs::path mpi_program(const std::string& name) { return bundled_program(name, "MPI_Init"); }

Command command_for(const Placement& placement, const fs::path& folder) {
  // On one machine, this launcher and these transports open no port and need no plug-in.
  // NOLOCAL leaves the messages to UCX's shared memory. MPICH's own is named by the launcher's
  // process id, and would deliver what a killed job of that id left in it.
  Command command =
      placement.hosts.empty()
          ? Command{"env", "UCX_TLS=self,sm", "UCX_MODULES=none", "MPIR_CVAR_NOLOCAL=1",
                    mpi_program("mpiexec.gforker")}
          : Command{mpi_program("mpiexec.hydra"), "-hosts", placement.hosts, "-wdir", "/"};
  command.insert(command.end(),
                 {"-n", std::to_string(placement.ranks), this_program(), "rank", folder});
  return command;
}

}  // namespace

Trained launch(const Job& job, const Splits& data, const Placement& placement) {
  if (placement.ranks == 1) {
    Ranks alone;
    return train(job, data, alone);
  }
  const TemporaryFolder folder;
  Job anchored = job;
  if (!job.checkpoint.empty()) anchored.checkpoint = fs::absolute(job.checkpoint);
  write_file(folder.path() / "examples", data.pack());
  write_file(folder.path() / "job", to_text(anchored));
  try {
    output_of(command_for(placement, folder.path()), &std::cerr);
    return Trained::unpack(read_file(folder.path() / "result"));
  } catch (const Error& error) {
    if (fs::exists(folder.path() / "misuse"))
      throw Misuse("{}", read_file(folder.path() / "misuse"));
    throw Error(
        "a rank died or did not start, which ends the training{}.\n{}",
        fs::exists(job.checkpoint) ? "; the same command resumes it from " + job.checkpoint : "",
        error.what());
  }
}

void run_rank(const fs::path& folder) {
  Ranks ranks = Ranks::join();
  const bool leads = ranks.own() == 0;
  const Job job = Json::parse(ranks.share(leads ? read_file(folder / "job") : ""));
  const Splits data = Splits::unpack(ranks.share(leads ? read_file(folder / "examples") : ""));
  prepare_process(job.threads, "cpu");
  try {
    const Trained trained = train(job, data, ranks);
    if (leads) write_file(folder / "result", trained.pack());
  } catch (const Misuse& error) {
    if (leads) write_file(folder / "misuse", error.what());
    return;
  }
  ranks.leave();
}

}  // namespace brood::nn::ranks
