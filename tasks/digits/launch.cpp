#include "tasks/digits/launch.hpp"

#include <iostream>

#include "common/process.hpp"
#include "tasks/nn/engine.hpp"

namespace brood::digits {
namespace {

Command command_for(const Placement& placement, const fs::path& folder) {
  Command command{mpi_launcher(), "-n", std::to_string(placement.ranks), "-wdir", "/"};
  if (placement.hosts.empty()) {
    // The ranks share memory, and open no port.
    command.insert(command.end(), {"-launcher", "fork", "-hosts", "127.0.0.1", "-localhost",
                                   "127.0.0.1", "-genv", "UCX_TLS", "self,sm"});
  } else {
    command.insert(command.end(), {"-hosts", placement.hosts});
  }
  command.insert(command.end(), {this_program(), "rank", folder});
  return command;
}

}  // namespace

Trained launch(const Job& job, const Placement& placement) {
  if (placement.ranks == 1) {
    Ranks alone;
    return train(job, alone);
  }
  const TemporaryFolder folder;
  Job anchored = job;
  for (std::string* file : {&anchored.data, &anchored.checkpoint}) {
    if (!file->empty()) *file = fs::absolute(*file);
  }
  write_file(folder.path() / "job", to_text(anchored));
  try {
    output_of(command_for(placement, folder.path()), &std::cerr);
  } catch (const Error& error) {
    if (fs::exists(folder.path() / "misuse"))
      throw Misuse("{}", read_file(folder.path() / "misuse"));
    throw Error(
        "a rank died or did not start, which ends the training{}.\n{}",
        fs::exists(job.checkpoint) ? "; the same command resumes it from " + job.checkpoint : "",
        error.what());
  }
  return Trained::unpack(read_file(folder.path() / "result"));
}

void run_rank(const fs::path& folder) {
  Ranks ranks = Ranks::join();
  const bool leads = ranks.own() == 0;
  const Job job = Json::parse(ranks.share(leads ? read_file(folder / "job") : ""));
  nn::prepare_process(job.threads, "cpu");
  try {
    const Trained trained = train(job, ranks);
    if (leads) write_file(folder / "result", trained.pack());
  } catch (const Misuse& error) {
    if (!leads) throw;
    write_file(folder / "misuse", error.what());
    std::_Exit(2);
  }
  ranks.leave();
}

}  // namespace brood::digits
