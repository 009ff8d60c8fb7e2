#include "producer/report/export.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <regex>

#include "common/log.hpp"
#include "common/own_files.hpp"
#include "nn/export/c/source.hpp"
#include "producer/report/individual.hpp"
#include "producer/report/terminal.hpp"
#include "producer/report/tuning.hpp"

namespace brood::producer {
namespace {

bool is_within(StudyReader& reader, IndividualId id, const std::map<std::string, double>& limits) {
  const Json metrics = reader.outcome(id).value_or(Outcome{}).metrics;
  for (const auto& [name, limit] : limits) {
    const auto cost = number_among(metrics, name);
    if (!cost) throw Misuse("{} measured no {}", reader.folder().path.string(), name);
    if (*cost > limit) return false;
  }
  return true;
}

IndividualId choose(StudyReader& reader, const Roles& roles, const ExportRequest& request) {
  if (request.individual) return *request.individual;
  const std::string study = reader.folder().path;
  const Roles::Entry* role = request.role.empty() ? &roles.main() : roles.titled(request.role);
  if (role == nullptr) throw Misuse("{} searched for no {}", study, request.role);
  const auto best = reader.best(role->name);
  if (!best) throw Error("no individual of {} has succeeded yet", study);
  if (request.limits.empty()) return best->id;

  for (const Kept& one : reader.kept(role->name)) {
    if (is_within(reader, one.id, request.limits)) return one.id;
  }
  throw Error("{} kept no model that is so cheap; search with that limit", study);
}

bool is_report(const std::string& start) {
  return std::regex_search(start, std::regex(R"(^Individual \d+(, a \w+)?\.\n)"));
}

std::string remarks_on(StudyReader& reader, IndividualId id, const std::string& extension,
                       const ExportForm& form) {
  const auto model = form.int8 ? std::optional(*form.int8) : model_of(reader, id);
  if (!model) return "";
  std::string text = '\n' + nn::c::memory_of(*model);
  if (const auto remarks = nn::find_format(extension)->remarks) text += remarks(*model);
  if (!form.channels_first) return text;
  const auto [height, width, channels] = model->network.input();
  return text + fmt::format("With --channels-first, this file takes [batch, {}, {}, {}].\n",
                            channels, height, width);
}

void require_thresholds(StudyReader& reader, IndividualId id) {
  const std::optional<nn::Model> model = model_of(reader, id);
  // A model that only a user's evaluator can read may have thresholds too.
  if (!model && reader.kept_file(id, "outputs")) return;
  if (!model ||
      (!model->description.contains("threshold") && !model->description.contains("thresholds")))
    throw Misuse("--recall and --precision choose a threshold, and individual {} has none", id);
}

}  // namespace

std::string export_to_file(StudyReader& reader, const ExportRequest& request) {
  const fs::path& file = request.file;
  const std::string extension = boost::to_lower_copy(file.extension().string());
  const std::string format = extension.empty() ? "" : extension.substr(1);
  if (format == genome_format && (request.int8 || request.channels_first))
    throw Misuse("--int8 and --channels-first are for a model, and {} is a genome", file.string());
  Results results(reader);
  const auto recommended = request.individual || format != genome_format
                               ? std::nullopt
                               : recommendation_of(reader, *results.roles().main().problem);
  if (recommended) {
    write_file(file, to_text(recommended->parameters, 2) + '\n');
    log::info("wrote the recommendation to {}", file.string());
    return describe_recommendation(*recommended);
  }
  const IndividualId id = choose(reader, results.roles(), request);
  const ExportForm form{.int8 = request.int8 ? results.int8_model(id) : nullptr,
                        .channels_first = request.channels_first};
  const auto files = export_individual(reader, id, format, file.stem(), form);
  if (!request.aims.recalls.empty() || !request.aims.precisions.empty())
    require_thresholds(reader, id);
  // It comes first, so that nothing is written of a study whose data is damaged.
  const std::string report =
      format == genome_format
          ? ""
          : results.report(id, request.aims, request.int8, remarks_on(reader, id, extension, form));

  const bool has_report_file = format != genome_format && results.trains_models();
  const std::string report_file = file.string() + ".txt";
  if (files.size() > 1) nn::find_format(extension)->check_companions(file);
  if (has_report_file)
    require_may_replace(report_file, is_report, "report", "give the model another name");

  write_file(file, files.front().bytes);
  for (const nn::ExportedFile& companion : std::span(files).subspan(1))
    write_file(fs::path(file).replace_extension(companion.extension), companion.bytes);
  if (!has_report_file) {
    log::info("wrote individual {} to {}", id, file.string());
    return report;
  }
  write_file(report_file, report);
  log::info("wrote individual {0} to {1}, and its report to {1}.txt", id, file.string());
  return report;
}

}  // namespace brood::producer
