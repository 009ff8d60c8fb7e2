// `brood data`: the audit of a data set, as a problem would read it.
#include "cli/commands.hpp"
#include "cli/setting_flags.hpp"
#include "common/crypto.hpp"
#include "common/log.hpp"
#include "datasets/audit.hpp"
#include "datasets/boxes/audit.hpp"
#include "datasets/images/drawn_files.hpp"
#include "producer/open/arguments.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/open/problem_choice.hpp"

namespace brood::cli {
namespace {

constexpr const char* usual_sheet = "contact-sheet.png";

struct DataFlags {
  producer::StudyArguments study;
  fs::path sheet;
  fs::path splits;
  bool json = false;
};

void declare_data(CLI::App& command, DataFlags& flags) {
  command
      .add_option("DATA", flags.study.source, "The data, or a study file whose settings read it")
      ->required()
      ->default_str("");
  command.add_option("--data", flags.study.flags.data, "The data for a study file")
      ->default_str("");
  command
      .add_option("--problem", flags.study.flags.problem_flag,
                  "The problem that reads the data; by default the data decides")
      ->default_str("");
  command.add_option("--out", flags.sheet, "The PNG file for the contact sheet")
      ->default_str(usual_sheet);
  command.add_option("--splits", flags.splits, "A CSV file for which file went to which split")
      ->default_str("");
  command.add_flag("--json", flags.json, "Print the audit as JSON");
  add_setting_flags(command, flags.study.flags.setting_flags, {"max_macs", "input"});
  add_data_flags(command, flags.study.flags.setting_flags);
}

datasets::Audit audit_of(const producer::StudyRequest& request) {
  const auto [name, settings] = producer::problem_of(request);
  const ProblemKind& kind = find_kind(problem_kinds(), name, "problem");
  if (kind.audit == nullptr) throw Misuse("the problem {} takes no data", name);
  if (request.data.empty()) throw Misuse("the study file names no data; pass --data");
  return kind.audit(settings, request.data);
}

void run_data(DataFlags& flags) {
  if (flags.sheet.empty()) flags.sheet = datasets::free_name_like(usual_sheet);
  if (flags.sheet.extension() != ".png") throw Misuse("--out must name a .png file");
  producer::StudyArguments& study = flags.study;
  const PathKind kind = producer::require_kind(study.source, {PathKind::data, PathKind::study_file},
                                               "data takes data or a study file");
  if (kind == PathKind::data && study.flags.data.empty())
    study.flags.data = std::exchange(study.source, {});
  const datasets::Audit audit = audit_of(study.request());
  print(flags.json ? to_text(audit.to_json()) + '\n' : log::printable(audit.to_text()));
  if (!flags.splits.empty()) write_file(flags.splits, audit.list_of_splits());
  if (!audit.contact_sheet) return;
  write_file(flags.sheet, datasets::encode_drawing(*audit.contact_sheet));
  const std::string advice = fmt::format("Look at {}. {}", flags.sheet.string(), audit.legend);
  flags.json ? log::info("{}", advice) : print('\n' + advice + '\n');
}

/// Folders of whole frames are taken for classes only if the user says so.
producer::Choice suggested_problem(const producer::StudyRequest& request) {
  const auto recognises = [&](const ProblemKind& kind) {
    return kind.recognises != nullptr && kind.recognises(request.data);
  };
  if (std::ranges::none_of(problem_kinds(), recognises) &&
      datasets::looks_like_recordings(request.data)) {
    throw Misuse(
        "these look like camera frames with no labels. A detector needs a box around each object, "
        "so label them and bring the labels too. If each folder is a class, choose the classifier "
        "as the problem");
  }
  return producer::problem_of(request);
}

/// For `brood serve`, which audits data in a child process.
Json audit_for_lab(const Json& asked) try {
  confine_reading({asked.at("readable").get<fs::path>()});
  producer::StudyRequest request{.data = asked.at("data").get<fs::path>()};
  if (asked.at("question") == "fitting")
    return {{"problems", producer::problems_that_fit(request.data)}};
  request.problem = asked.at("problem").is_null()
                        ? suggested_problem(request)
                        : producer::Choice::from(asked["problem"], "problem");
  const datasets::Audit audit = audit_of(request);
  return {{"problem", request.problem->name},
          {"text", audit.to_text()},
          {"legend", audit.legend},
          {"contact_sheet",
           audit.contact_sheet ? Json(encode_base64(encode_png(*audit.contact_sheet))) : Json()}};
} catch (const std::exception& error) {
  return {{"failure", error.what()}};
}

}  // namespace

void add_data_command(CLI::App& app) {
  app.add_subcommand("audit")->group("")->add_option_function<std::string>(
      "REQUEST",
      [](const std::string& asked) { print(to_text(audit_for_lab(Json::parse(asked)))); });
  add_command(app, "data", declare_data, run_data);
}

}  // namespace brood::cli
