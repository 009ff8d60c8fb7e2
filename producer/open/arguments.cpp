#include "producer/open/arguments.hpp"

#include "common/log.hpp"
#include "producer/open/path_kind.hpp"

namespace brood::producer {
namespace {

StudyRequest request_from_ditef(const fs::path& folder) {
  const auto kind = std::ranges::find_if(
      problem_kinds(), [](const ProblemKind& one) { return one.read_ditef_state != nullptr; });
  auto [settings, populations] = kind->read_ditef_state(folder);
  return {.problem = Choice{.name = kind->name, .settings = std::move(settings)},
          .first_populations = std::move(populations)};
}

/// What `source` and `--data` ask for.
StudyRequest read_source(const fs::path& source, const StudyRequest& flags) {
  using enum PathKind;
  const auto is_out = [&](const fs::path& path) {
    std::error_code absent;
    return fs::equivalent(path, flags.out, absent);  // A study may be in the folder of its data.
  };
  PathKind kind = missing;
  if (!source.empty() && is_out(source) && flags.data.empty()) {
    kind = data;
  } else if (!source.empty()) {
    kind = require_kind(source, {study_file, data, ditef_state},
                        "a search takes data or a study file");
  }
  if (!flags.data.empty() && !is_out(flags.data))
    require_kind(flags.data, {data}, "--data takes data");

  if (kind == ditef_state) return request_from_ditef(source);
  if (kind == study_file) return StudyRequest::read(source);
  if (source.empty()) return {};
  if (!flags.data.empty())
    throw Misuse("both {} and --data name the data; pass one of them", source.string());
  return {.data = source};
}

}  // namespace

bool StudyArguments::resumes() const {
  return !flags.out.empty() && StudyReader::exists({flags.out});
}

StudyRequest StudyArguments::request() const {
  StudyRequest request = read_source(source, flags);
  request.problem_flag = flags.problem_flag;
  request.algorithm_flag = flags.algorithm_flag;
  request.setting_flags = flags.setting_flags;
  request.local_programs = flags.local_programs;
  request.own_simulator = flags.own_simulator;
  request.other_simulator = flags.other_simulator;
  request.simulator_name = flags.simulator_name;
  request.is_one_step = flags.is_one_step;
  if (flags.stop.minutes) request.stop.minutes = flags.stop.minutes;
  if (flags.stop.evaluations) request.stop.evaluations = flags.stop.evaluations;
  if (flags.stop.steps) request.stop.steps = flags.stop.steps;
  if (flags.seed) request.seed = flags.seed;
  for (const auto path : {&StudyRequest::data, &StudyRequest::unlabelled, &StudyRequest::out,
                          &StudyRequest::from, &StudyRequest::trials}) {
    if (!(flags.*path).empty()) request.*path = flags.*path;
  }
  request.keeps_data |= flags.keeps_data;
  request.is_by_hand |= flags.is_by_hand;
  request.accepts_programs |= flags.accepts_programs;
  return request;
}

OpenedStudy StudyArguments::open() const {
  StudyRequest asked = request();
  if (!asked.from.empty() && !resumes())
    require_kind(asked.from, {PathKind::study_folder, PathKind::onnx_model, PathKind::genome},
                 "--from takes a study's folder, an ONNX model or a genome");
  if (asked.problem || resumes() || !asked.from.empty() || !asked.data.empty())
    return open_study(asked);

  asked.problem_flag = asked.problem_flag.value_or(demo_problem);
  const ProblemKind& kind = find_kind(problem_kinds(), *asked.problem_flag, "problem");
  if (kind.render == nullptr) return open_study(asked);
  log::info("rendering data for a demo");
  const TemporaryFolder rendered;
  kind.render(rendered.path(), 0, 1);
  asked.data = rendered.path();
  return open_study(asked);
}

}  // namespace brood::producer
