// `brood export` and `render`.
#include "cli/commands.hpp"
#include "common/log.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/report/export.hpp"

namespace brood::cli {
namespace {

struct ExportFlags {
  fs::path folder;
  producer::ExportRequest request;
};

void declare_export(CLI::App& command, ExportFlags& flags) {
  producer::ExportRequest& request = flags.request;
  command.add_option("DIR", flags.folder, "A study's folder")->required()->default_str("");
  command
      .add_option("FILE", request.file,
                  "MODEL.onnx, MODEL.h5, MODEL.c, MODEL.tflite or GENOME.json")
      ->required()
      ->default_str("");
  CLI::Option* individual =
      command.add_option("--individual", request.individual, "Its id; the default is the best");
  command.add_option("--role", request.role, "The best of this role of a cascade")
      ->excludes(individual);
  const auto add_limit = [&](const char* flag, const char* metric, const char* help) {
    command
        .add_option_function<double>(
            flag, [&request, metric](double limit) { request.limits[metric] = limit; }, help)
        ->check(within(0, 1e10))
        ->excludes(individual);
  };
  add_limit("--max-macs", "macs", "The best with at most this many multiplications");
  add_limit("--max-latency", "latency_ms", "The best that takes at most this many milliseconds");
  command.add_flag("--int8", request.int8,
                   "In 8-bit integers, calibrated on the study's training images");
  command.add_flag("--channels-first", request.channels_first,
                   "An ONNX file that takes [batch, channels, height, width], as OpenCV gives it");
  const auto add_aim = [&](const char* flag, std::vector<double>& aims) {
    command.add_option(flag, aims, "Report the threshold that gives this; may be repeated")
        ->check(within(0, 1))
        ->allow_extra_args(false)
        ->default_str("");
  };
  add_aim("--recall", request.aims.recalls);
  add_aim("--precision", request.aims.precisions);
}

void run_export(ExportFlags& flags) {
  producer::require_kind(flags.folder, {PathKind::study_folder},
                         "export takes a study's folder first");
  producer::StudyReader reader({flags.folder});
  print(log::printable(producer::export_to_file(reader, flags.request)));
}

struct RenderFlags {
  fs::path folder;
  std::string problem = "ball_detector";
  int count = 0;
  std::uint64_t seed = 1;
};

void declare_render(CLI::App& command, RenderFlags& flags) {
  command.add_option("DIR", flags.folder, "A new folder")->required()->default_str("");
  command.add_option("--problem", flags.problem, "frame_detector gives whole frames");
  command
      .add_option("--patches,--frames", flags.count, "How many; the default is the demo's number")
      ->check(within(15, 1e6))
      ->default_str("");
  command.add_option("--seed", flags.seed, "Another seed gives other images");
}

void run_render(RenderFlags& flags) {
  const ProblemKind& kind = find_kind(problem_kinds(), flags.problem, "problem");
  if (kind.render == nullptr) throw Misuse("brood renders no data for {}", kind.name);
  kind.render(flags.folder, flags.count, flags.seed);
}

}  // namespace

void add_file_commands(CLI::App& app) {
  add_command(app, "export", declare_export, run_export);
  add_command(app, "render", declare_render, run_render);
}

}  // namespace brood::cli
