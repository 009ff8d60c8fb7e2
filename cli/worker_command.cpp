// `brood worker`, and the programs that slots run.
#include <fmt/ranges.h>

#include <ranges>

#include "cli/commands.hpp"
#include "cli/simulator.hpp"
#include "common/log.hpp"
#include "nn/export/c/timing.hpp"
#include "tasks/contract/coevolution/teams_payload.hpp"
#include "tasks/registry.hpp"

namespace brood::cli {
namespace {

struct WorkerFlags {
  AddressFlags address;
  std::vector<std::string> types;
  ProgramFlags programs;
  worker::WorkerOptions options;
  std::string compile_c;
  std::string run_c;
  int niceness = 10;
  const CLI::Option* slots = nullptr;
};

void declare_sharing(CLI::App& command, WorkerFlags& flags) {
  worker::YieldRules& yield = flags.options.yield;
  command.option_defaults()->group("Sharing the machine");
  command.add_option("--nice", flags.niceness, "How far to lower its priority; 0 leaves it")
      ->check(within(0, 19));
  command
      .add_option("--memory-budget-mb", flags.options.memory_budget_mb,
                  "For all evaluators together, which may mean fewer slots; 0 is all there is")
      ->check(within(0, 1e8));
  command
      .add_option("--yield-above", yield.above_cores,
                  "Give the slots up while other programs use more cores than this; 0 never does")
      ->check(within(0, 4096));
  add_seconds_flag(command, "--yield-for", yield.quiet_time,
                   "Seconds of quiet before it then works again");
  command.add_option("--yield-to", yield.file, "Give the slots up while this file exists")
      ->type_name("FILE")
      ->default_str("");
  command
      .add_option("--exit-when-idle", flags.options.idle_limit_s,
                  "Exit after this many seconds without a task; 0 never does")
      ->check(within(0, 1e9));
}

void declare_timing(CLI::App& command, WorkerFlags& flags) {
  command.option_defaults()->group("Timing exported C, for the type latency:NAME");
  CLI::Option* compile = command.add_option("--compile-c", flags.compile_c,
                                            "A command that builds {program} from {source}");
  CLI::Option* run = command.add_option("--run-c", flags.run_c,
                                        "A command that runs {program}, such as on the robot");
  compile->type_name("COMMAND")->default_str("")->needs(run);
  run->type_name("COMMAND")->default_str("")->needs(compile);
}

void declare_worker(CLI::App& command, WorkerFlags& flags) {
  worker::WorkerOptions& options = flags.options;
  flags.address.declare(command);
  command
      .add_option("TYPE", flags.types, "The task types to take; the default is all that it can run")
      ->default_str("");
  flags.slots = command.add_option("--slots", options.slots, "How many tasks to run at once")
                    ->check(within(1, 4096));
  flags.programs.declare(command);
  command.add_option("--name", options.name, "What to call it; the default is the host's name");
  command.add_option("--cores", options.cores, "The cores that it declares")
      ->check(within(1, 4096));
  command
      .add_option("--memory-mb", options.memory_mb,
                  "An evaluator's memory limit; 0 is a slot's share of the budget")
      ->check(within(0, 1e8));
  command.add_flag("--gpu", options.gpu, "Declare a GPU, as --device cuda does");
  command
      .add_option("--cache", options.cache, "The folder for blobs; the default is ~/.cache/brood")
      ->default_str("");
  command.add_option("--cache-mb", options.cache_mb, "How large the cache may grow")
      ->check(within(1, 1e8));
  declare_sharing(command, flags);
  declare_timing(command, flags);
}

/// A budget lowers the number of slots, unless that was given too.
void apply_memory_budget(WorkerFlags& flags) {
  worker::WorkerOptions& options = flags.options;
  if (options.memory_budget_mb == 0) return;
  const int slot_mb = options.memory_mb > 0 ? options.memory_mb : worker::least_slot_memory_mb;
  if (flags.slots->count() == 0)
    options.slots = worker::slots_for(options.slots, options.memory_budget_mb, slot_mb);
  const int share = options.memory_budget_mb / options.slots;
  if (options.memory_mb == 0 && share < slot_mb)
    log::warn("a slot gets {} MB of --memory-budget-mb; training may need {}", share, slot_mb);
}

/// Two timings at once would slow each other, so it has one slot unless more were asked for.
worker::Programs timing_programs(WorkerFlags& flags) {
  const auto names_machine = [](const std::string& type) { return type.starts_with("latency:"); };
  if (flags.types.empty() || !std::ranges::all_of(flags.types, names_machine)) {
    throw Misuse(
        "with --compile-c a worker only times candidates; give it the type latency:NAME, with the "
        "NAME of the search's --timed-on");
  }
  const nn::c::Timer refuses_unfit_commands(flags.compile_c, flags.run_c);
  if (flags.slots->count() == 0) flags.options.slots = 1;
  worker::Programs programs;
  for (const std::string& type : flags.types) {
    programs[type] = {.command = {this_program(), "time-c", "--", flags.compile_c, flags.run_c},
                      .is_built_in = true,
                      .has_version = true};
  }
  return programs;
}

void run_worker(WorkerFlags& flags) {
  worker::WorkerOptions& options = flags.options;
  apply_memory_budget(flags);
  options.router = flags.address.routers();
  options.programs =
      flags.compile_c.empty() ? flags.programs.programs(flags.types) : timing_programs(flags);
  options.gpu = options.gpu || flags.programs.engine.device != "cpu";
  if (options.yield.above_cores > 0 && flags.niceness == 0)
    throw Misuse("--yield-above tells brood from other programs by its priority; drop --nice 0");
  worker::lower_priority(flags.niceness);
  const std::stop_token stop = stop_on_signals();
  log::info("worker for {}, with {} slots for {}", options.router.urls(), options.slots,
            fmt::join(std::views::keys(options.programs), ", "));
  worker::run_worker(options, stop);
}

worker::Programs built_in_programs(const nn::EngineChoice& engine) {
  worker::Programs programs;
  for (const auto& [type, evaluation] : light_evaluations())
    programs[type] = {
        .command = {this_program(), "evaluate"}, .is_built_in = true, .has_version = true};
  const Command torch{torch_program(), "evaluate",   "--engine", engine.stock ? "stock" : "fused",
                      "--device",      engine.device};
  // With no input it only checks the device, which must not first fail on a task.
  if (engine.device != "cpu") output_of(torch);
  if (can_run(torch.front())) {
    for (const std::string& type : torch_task_types())
      programs[type] = {.command = torch, .is_built_in = true, .has_version = true};
  }
  return programs;
}

}  // namespace

void ProgramFlags::declare(CLI::App& command) {
  for (CLI::Option* option :
       {command.add_option("--run", runs,
                           "Evaluate tasks of a type with your own program; may be repeated"),
        command.add_option("--run-with-flags", runs_with_flags,
                           "The same for a program that takes --NAME=VALUE and prints a number")})
    option->type_name("TYPE=COMMAND")->allow_extra_args(false)->default_str("");
  add_simulator_flag(command, simulator);
  add_engine_flags(command, engine);
}

worker::Programs ProgramFlags::programs(const std::vector<std::string>& types) const {
  worker::Programs built_in = built_in_programs(engine);
  built_in.merge(simulator_programs(simulator, types));
  worker::Programs chosen =
      worker::with_built_in(worker::users_programs(runs, runs_with_flags), built_in, types);
  for (const ProblemKind& kind : problem_kinds()) {
    for (const std::string& alias : kind.aliases) {
      if (chosen.contains(alias))
        chosen[alias].has_version = false;  // DiTEF's producers have none.
    }
    const auto found = chosen.find(kind.name);
    if (found == chosen.end()) continue;
    worker::Program& program = found->second;
    program.needs_cache = program.is_built_in && (kind.load_data != nullptr || kind.has_teams);
    if (kind.has_teams && !program.is_built_in) program.translate = control::with_teams_assembled;
  }
  return chosen;
}

std::map<std::string, std::string> ProgramFlags::names() const {
  std::map<std::string, std::string> by_type;
  for (const auto& [type, program] : worker::users_programs(runs, runs_with_flags))
    by_type[type] = program.name;
  return by_type;
}

void add_worker_command(CLI::App& app) { add_command(app, "worker", declare_worker, run_worker); }

}  // namespace brood::cli
