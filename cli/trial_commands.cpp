// `brood ask` and `tell`, for trials that a person runs.
#include "cli/commands.hpp"
#include "cli/study_flags.hpp"
#include "common/log.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/report/terminal.hpp"
#include "tasks/contract/families/tunable.hpp"

namespace brood::cli {
namespace {

producer::OpenedStudy open_by_hand(StudyFlags& study) {
  study.flags.is_by_hand = study.flags.is_one_step = true;
  return study.open();
}

struct AskFlags {
  StudyFlags study;
  std::string parameters = "null";
};

void declare_ask(CLI::App& command, AskFlags& flags) {
  StudyFlags& study = flags.study;
  command.add_option("DIR", study.flags.out, "The study's folder")->required()->default_str("");
  command.add_option("STUDY.json", study.source, "Needed for the first trial")->default_str("");
  command
      .add_option("--parameters", flags.parameters,
                  "Your own, as a JSON object; the others take their starts")
      ->default_str("");
  command
      .add_option("--evaluations", study.flags.stop.evaluations,
                  "How many trials there will be in all")
      ->check(within(0, 1e15));
  study.declare_earlier_work(command);
}

void run_ask(AskFlags& flags) {
  if (flags.study.source.empty() && flags.study.flags.from.empty() && !flags.study.resumes())
    throw Misuse("{} holds no study; name a study file after it", flags.study.flags.out.string());
  const Json parameters = parse_json(flags.parameters, "--parameters");
  producer::Study study(open_by_hand(flags.study));
  if (study.status().tally.evaluations + study.status().in_flight == 0) {
    for (const std::string note : study.definition().data_summary.at("notes"))
      log::info("{}", note);
  }
  for (const auto& [id, open] : study.open_trials())
    log::info("trial {} is still open: {}", id, to_text(open));
  const auto [id, chosen] = study.ask_trial(parameters);
  print(to_text({{"id", id}, {"parameters", chosen}}) + '\n');
}

struct TellFlags {
  StudyFlags study;
  producer::IndividualId id = 0;
  std::string result;
  bool has_failed = false;
  bool corrects = false;
  bool strikes = false;
};

void declare_tell(CLI::App& command, TellFlags& flags) {
  command.add_option("DIR", flags.study.flags.out, "The study's folder")
      ->required()
      ->default_str("");
  command.add_option("ID", flags.id, "As brood ask printed it")->required()->default_str("");
  CLI::Option* result =
      command.add_option("RESULT", flags.result, "A number, or a JSON object of metrics")
          ->default_str("");
  CLI::Option* failed =
      command.add_flag("--failed", flags.has_failed, "The trial fell, or gave no result")
          ->excludes(result);
  command.add_flag("--correct", flags.corrects, "Replace what the trial was told before");
  command.add_flag("--strike", flags.strikes, "The trial counts for nothing, open or told")
      ->excludes(result, failed);
  command.add_flag("--json", flags.study.json, "Print what the study has found so far, as JSON");
}

Outcome outcome_in(const TellFlags& flags, const producer::Study& study) {
  if (flags.strikes) return Outcome::struck();
  if (flags.has_failed) return Outcome::failure("it failed");
  if (flags.result.empty()) throw Misuse("tell needs a RESULT, --failed or --strike");
  const Json entry =
      flags.result.starts_with('{') ? parse_json(flags.result, "the result") : Json(flags.result);
  return study.problem().as<TunableProblem>()->outcome_of_entry(entry);
}

void run_tell(TellFlags& flags) {
  producer::require_kind(flags.study.flags.out, {PathKind::study_folder},
                         "tell takes a study's folder");
  producer::Study study(open_by_hand(flags.study));
  study.tell_trial(flags.id, outcome_in(flags, study), flags.corrects || flags.strikes);
  producer::StudyReader reader(study.folder());
  producer::Results results(reader);
  const producer::StudyResult summary = results.summary();
  print(flags.study.json ? to_text(summary.to_json()) + '\n'
                         : producer::describe_result(results, summary));
}

}  // namespace

void add_trial_commands(CLI::App& app) {
  add_command(app, "ask", declare_ask, run_ask);
  add_command(app, "tell", declare_tell, run_tell);
}

}  // namespace brood::cli
