// `brood data`: the audit of a data set, as a problem would read it.
#include "cli/commands.hpp"
#include "common/crypto.hpp"
#include "common/log.hpp"
#include "datasets/audit.hpp"
#include "datasets/images/drawn_files.hpp"
#include "producer/open/path_kind.hpp"
#include "producer/open/request.hpp"
#include "tasks/contract/problem.hpp"

namespace brood::cli {
namespace {

constexpr const char* usual_sheet = "contact-sheet.png";

struct DataFlags {
  fs::path source;
  fs::path data;
  std::string problem;
  Json settings = Json::object();
  fs::path sheet;
  fs::path splits;
  bool json = false;
};

void declare_data(CLI::App& command, DataFlags& flags) {
  command.add_option("DATA", flags.source, "The data, or a study file whose settings read it")
      ->required()
      ->default_str("");
  command.add_option("--data", flags.data, "The data for a study file")->default_str("");
  command
      .add_option("--problem", flags.problem,
                  "The problem that reads the data; the default is ball_detector")
      ->default_str("");
  command.add_option("--out", flags.sheet, "The PNG file for the contact sheet")
      ->default_str(usual_sheet);
  command.add_option("--splits", flags.splits, "A CSV file for which file went to which split")
      ->default_str("");
  command.add_flag("--json", flags.json, "Print the audit as JSON");
  add_data_flags(command, flags.settings);
}

datasets::Audit audit_for(const DataFlags& flags) {
  producer::StudyRequest request;
  const PathKind source = producer::require_kind(
      flags.source, {PathKind::data, PathKind::study_file}, "data takes data or a study file");
  if (source == PathKind::study_file) {
    request = producer::StudyRequest::read(flags.source);
    if (!flags.data.empty()) request.data = flags.data;
  } else if (flags.data.empty()) {
    request.data = flags.source;
  } else {
    throw Misuse("both {} and --data name the data; pass one of them", flags.source.string());
  }
  std::string name = request.problem ? request.problem->name : "ball_detector";
  Json settings = request.problem ? request.problem->settings : Json::object();
  if (!flags.problem.empty()) name = flags.problem;
  settings.update(flags.settings);

  if (source == PathKind::table && flags.problem.empty()) {
    throw Misuse("{} is a table; name the problem that reads it with --problem",
                 flags.source.string());
  }
  const ProblemKind& kind = find_kind(problem_kinds(), name, "problem");
  if (kind.audit == nullptr) throw Misuse("the problem {} takes no data", name);
  if (request.data.empty()) throw Misuse("{} names no data; pass --data", flags.source.string());
  return kind.audit(resolve(kind.settings, settings), request.data);
}

void run_data(DataFlags& flags) {
  if (flags.sheet.empty()) flags.sheet = datasets::free_name_like(usual_sheet);
  if (flags.sheet.extension() != ".png") throw Misuse("--out must name a .png file");
  const datasets::Audit audit = audit_for(flags);
  print(flags.json ? to_text(audit.to_json()) + '\n' : log::printable(audit.to_text()));
  if (!flags.splits.empty()) write_file(flags.splits, audit.list_of_splits());
  if (!audit.contact_sheet) return;
  write_file(flags.sheet, datasets::encode_drawing(*audit.contact_sheet));
  const std::string advice = fmt::format("Look at {}. {}", flags.sheet.string(), audit.legend);
  flags.json ? log::info("{}", advice) : print('\n' + advice + '\n');
}

Json described(const ProblemKind& kind, const Json& settings, const fs::path& data) {
  if (kind.audit == nullptr) throw Misuse("the problem {} takes no data", kind.name);
  const datasets::Audit audit = kind.audit(resolve(kind.settings, settings), data);
  return {{"problem", kind.name},
          {"text", audit.to_text()},
          {"legend", audit.legend},
          {"contact_sheet",
           audit.contact_sheet ? Json(encode_base64(encode_png(*audit.contact_sheet))) : Json()}};
}

/// For `brood serve`. With no problem named, it takes the first that can read the data.
Json audit_as_ordered(const Json& order) try {
  confine_reading({order.at("readable").get<fs::path>()});
  const auto data = order.at("data").get<fs::path>();
  if (!order.at("problem").is_null()) {
    const auto [name, settings] = producer::Choice::from(order["problem"], "problem");
    return described(find_kind(problem_kinds(), name, "problem"), settings, data);
  }
  std::vector<ProblemKind> kinds = problem_kinds();
  std::ranges::stable_sort(kinds, std::greater(), &ProblemKind::precedence);
  std::string causes;
  for (const ProblemKind& kind : kinds) {
    try {
      if (kind.audit != nullptr) return described(kind, Json::object(), data);
    } catch (const Error& error) {
      causes += fmt::format("\n{}: {}", kind.name, error.what());
    }
  }
  throw Error("no problem can read this with its usual settings.{}", causes);
} catch (const std::exception& error) {
  return {{"failure", error.what()}};
}

}  // namespace

void add_data_command(CLI::App& app) {
  app.add_subcommand("audit")->group("")->add_option_function<std::string>(
      "ORDER",
      [](const std::string& order) { print(to_text(audit_as_ordered(Json::parse(order)))); });
  add_command(app, "data", "Say what brood finds in your data, and draw it", declare_data,
              run_data);
}

}  // namespace brood::cli
