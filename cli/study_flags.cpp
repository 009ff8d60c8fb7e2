#include "cli/study_flags.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "cli/setting_flags.hpp"

namespace brood::cli {
namespace {

template <class Kind>
std::string names_of(const std::vector<Kind>& kinds) {
  return fmt::to_string(fmt::join(std::views::transform(kinds, &Kind::name), ", "));
}

}  // namespace

void StudyFlags::declare_earlier_work(CLI::App& command) {
  command
      .add_option("--from", flags.from,
                  "Start a new study from a study's best, an exported model or a genome, with its "
                  "settings and data unless others are given")
      ->type_name("DIR|MODEL.onnx|GENOME.json")
      ->default_str("");
  command
      .add_option("--trials", flags.trials,
                  "A CSV file of trials that were run, or are to be tried")
      ->type_name("FILE")
      ->default_str("");
}

void StudyFlags::declare(CLI::App& command) {
  demo_problem = "ball_detector";
  command.add_option("--data", flags.data, "The data for a study file, or for DiTEF's state")
      ->default_str("");
  command
      .add_option("--out", flags.out,
                  "The study's folder, which is resumed if it holds one; the default is a new "
                  "brood-study-N")
      ->type_name("DIR")
      ->default_str("");
  declare_earlier_work(command);
  command.add_flag("--by-hand", flags.is_by_hand,
                   "A person runs the trials, and enters them on the dashboard");
  command.add_flag("--accept-programs", flags.accepts_programs,
                   "Take results from another --run program than those so far, too");
  command.add_flag("--keep-data", flags.keeps_data,
                   "With --from and new data, train on the old data too");
  command
      .add_option("--unlabelled", flags.unlabelled,
                  "A video or a folder of frames without labels, to learn from too")
      ->type_name("PATH")
      ->default_str("");
  command
      .add_option("--problem", flags.problem_flag,
                  fmt::format("By default the data decides. Add --help for its settings. One of {}",
                              names_of(problem_kinds())))
      ->type_name("NAME");
  command
      .add_option("--algorithm", flags.algorithm_flag,
                  fmt::format("Each problem has a default. Add --help for its settings. One of {}",
                              names_of(producer::algorithm_kinds())))
      ->type_name("NAME");
  command
      .add_option("--minutes", flags.stop.minutes,
                  "Stop after this much running time, over all resumes")
      ->check(within(0, 1e7));
  command
      .add_option("--evaluations", flags.stop.evaluations,
                  "Stop after this many candidates, over all resumes")
      ->check(within(0, 1e15));
  command
      .add_option("--steps", flags.stop.steps,
                  "Stop after this many steps of a simulator's episodes, over all resumes")
      ->check(within(0, 1e15));
  command.add_option("--seed", flags.seed, "The default is a random one")->check(within(0, 0x1p64));
  add_setting_flags(command, flags.setting_flags,
                    {"max_macs", "max_latency", "timed_on", "max_widening", "input", "whole_frame",
                     "max_episode_steps", "simulator_timeout"});
  add_device_flags(command, flags.setting_flags);
  add_data_flags(command, flags.setting_flags);
  command.add_flag("--json", json, "Print the result as JSON");
}

}  // namespace brood::cli
