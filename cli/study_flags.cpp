#include "cli/study_flags.hpp"

#include "cli/ditef_state.hpp"
#include "common/log.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/store/reader.hpp"

namespace brood::cli {
namespace {

constexpr const char* default_problem = "ball_detector";

std::string settings_help() {
  std::string help =
      "A study file is {\"problem\": {\"name\": …}, \"algorithm\": {\"name\": …}, \"stop\": "
      "{…}}.\n";
  const auto list = [&](std::string_view title, const auto& kinds) {
    help += fmt::format("\n{}, with their settings:\n", title);
    for (const auto& kind : kinds)
      help += fmt::format("  {}: {}\n{}", kind.name, kind.help, help_for(kind.settings));
  };
  list("Problems", problem_kinds());
  list("Algorithms", producer::algorithm_kinds());
  return help;
}

}  // namespace

void StudyFlags::declare_earlier_work(CLI::App& command) {
  command
      .add_option("--from", from,
                  "Start a new study from this one's best, with its settings and data unless "
                  "others are given")
      ->type_name("DIR")
      ->default_str("");
  command.add_option("--trials", trials, "A CSV file of trials that were run, or are to be tried")
      ->type_name("FILE")
      ->default_str("");
}

void StudyFlags::declare(CLI::App& command) {
  command.add_option("--data", data_path, "The data for a study file, or for DiTEF's state")
      ->default_str("");
  command
      .add_option("--out", out,
                  "The study's folder, which is resumed if it holds one; the default is a new "
                  "brood-study-N")
      ->default_str("");
  declare_earlier_work(command);
  command.add_flag("--by-hand", is_by_hand,
                   "A person runs the trials, and enters them on the dashboard");
  command.add_flag("--keep-data", keeps_data,
                   "With --from and new data, train on the old data too");
  command
      .add_option("--problem", problem_name,
                  fmt::format("One of those below; the default for data is {}", default_problem))
      ->type_name("NAME");
  command
      .add_option("--algorithm", algorithm_name, "One of those below; each problem has a default")
      ->type_name("NAME");
  command.add_option("--minutes", minutes, "Stop after this much running time, over all resumes")
      ->check(within(0, 1e7));
  command
      .add_option("--evaluations", evaluations, "Stop after this many candidates, over all resumes")
      ->check(within(0, 1e15));
  command.add_option("--seed", seed, "The default is a random one")->check(within(0, 0x1p64));
  add_setting_flag<std::int64_t>(
      command, problem, "max_macs",
      "A detector's most multiplications for one patch; the default is 250000");
  add_setting_flag<double>(command, problem, "max_latency",
                           "A detector's most milliseconds for one patch, as workers measure it");
  add_setting_flag<std::string>(command, problem, "timed_on",
                                "With a NAME, only workers of the type latency:NAME measure it");
  add_data_flags(command, problem);
  command.add_flag("--json", json, "Print the result as JSON");
  command.footer(settings_help);
}

producer::StudyRequest StudyFlags::read_source() const {
  using enum PathKind;
  const auto is_out = [&](const fs::path& path) {
    std::error_code absent;
    return fs::equivalent(path, out, absent);  // A study may be kept in the folder of its data.
  };
  PathKind kind = missing;
  if (!source.empty() && is_out(source) && data_path.empty()) {
    kind = data;
  } else if (!source.empty()) {
    kind = producer::require_kind(source, {data, study_file, ditef_state},
                                  "a search takes data or a study file");
  }
  if (!data_path.empty() && !is_out(data_path))
    producer::require_kind(data_path, {data}, "--data takes data");

  producer::StudyRequest request;
  if (kind == ditef_state) request = read_ditef_state(source);
  if (kind == study_file || kind == unknown_json) request = producer::StudyRequest::read(source);
  if (kind == data || kind == table) {
    if (!data_path.empty())
      throw Misuse("both {} and --data name the data; pass one of them", source.string());
    request.data = source;
  }
  if (!data_path.empty()) request.data = data_path;
  return request;
}

bool StudyFlags::resumes() const { return !out.empty() && producer::StudyReader::exists({out}); }

producer::OpenedStudy StudyFlags::open() const {
  producer::StudyRequest request = read_source();
  request.out = out;
  if (minutes) request.stop.minutes = minutes;
  if (evaluations) request.stop.evaluations = evaluations;
  if (seed) request.seed = seed;
  request.problem_flag = problem_name;
  request.algorithm_flag = algorithm_name;
  request.setting_flags = problem;
  request.default_problem = default_problem;
  if (!from.empty()) request.from = from;
  if (!trials.empty()) request.trials = trials;
  request.keeps_data |= keeps_data;
  request.is_by_hand |= is_by_hand;
  if (!request.from.empty() && !resumes())
    producer::require_kind(request.from, {PathKind::study_folder}, "--from takes a study's folder");
  if (request.problem || resumes() || !request.from.empty()) return producer::open_study(request);
  if (!problem_name && producer::kind_of(request.data) == PathKind::table)
    producer::require_kind(request.data, {}, "with no problem named, a search takes images");
  const ProblemKind& kind =
      find_kind(problem_kinds(), problem_name.value_or(default_problem), "problem");
  if (!request.data.empty() || kind.render == nullptr) return producer::open_study(request);

  log::info("rendering data for a demo");
  const TemporaryFolder rendered;
  kind.render(rendered.path(), 0, 1);
  request.data = rendered.path();
  return producer::open_study(request);
}

}  // namespace brood::cli
