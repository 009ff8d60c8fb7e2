#include "datasets/audit.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "common/log.hpp"
#include "datasets/tables/table.hpp"

namespace brood::datasets {
namespace {

/// For each reason. The JSON and the list of splits have them all.
constexpr std::size_t files_named_in_text = 10;

Json remarks_as_json(const std::vector<FileRemark>& remarks) {
  Json list = Json::array();
  for (const auto& [file, reason] : remarks) list.push_back({{"file", file}, {"reason", reason}});
  return list;
}

}  // namespace

std::string range_of(std::vector<double> values) {
  std::ranges::sort(values);
  std::string least = fmt::format("{:.0f}", values.front());
  const std::string most = fmt::format("{:.0f}", values.back());
  if (least == most) return least;
  return fmt::format("{} to {} (median {:.0f})", least, most, values[values.size() / 2]);
}

std::string Audit::to_text() const {
  std::string text;
  for (const std::string& sentence : remarks.sentences(files_named_in_text))
    text += log::one_line(sentence) + '\n';
  if (!detail_lines.empty()) text += '\n';
  for (const std::string& line : detail_lines) text += log::one_line(line) + '\n';
  std::size_t name_width = 0;
  for (const SplitAudit& split : splits) {
    for (const ClassCount& count : split.counts)
      name_width = std::max(name_width, count.name.size());
  }
  for (const Split split : all_splits) {
    const SplitAudit& own = of(split);
    const auto is_zero = [](const ClassCount& count) { return count.count == 0; };
    if (own.files.empty() && std::ranges::all_of(own.counts, is_zero)) {
      text += fmt::format("\n{}: nothing\n", name_of(split));
      continue;
    }
    text += fmt::format("\n{}{}{}\n", name_of(split), own.summary.empty() ? "" : ": ", own.summary);
    for (const auto& [name, count, sizes] : own.counts) {
      text += boost::trim_right_copy(
          fmt::format("  {:<{}} {:>8}  {}", log::one_line(name), name_width, count, sizes));
      text += '\n';
    }
  }
  return text;
}

Json Audit::to_json() const {
  Json json{{"notes", remarks.notes},
            {"left_out", remarks_as_json(remarks.left_out)},
            {"warnings", remarks_as_json(remarks.warnings)}};
  json.update(details);
  for (const Split split : all_splits) {
    Json& own = json["splits"][name_of(split)] = of(split).details;
    own["counts"] = Json::object();
    for (const ClassCount& count : of(split).counts) own["counts"][count.name] = count.count;
  }
  return json;
}

std::string Audit::list_of_splits() const {
  std::string text = "file,split,reason\n";
  for (const Split split : all_splits) {
    for (const std::string& file : of(split).files)
      text += fmt::format("{},{},\n", csv_path(file), name_of(split));
  }
  for (const auto& [file, reason] : remarks.left_out)
    text += fmt::format("{},,{}\n", csv_path(file), csv_text(reason));
  return text;
}

}  // namespace brood::datasets
