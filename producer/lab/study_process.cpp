#include "producer/lab/study_process.hpp"

#include "common/log.hpp"

namespace brood::producer {
namespace {

constexpr std::string_view error_prefix = "brood: ";
constexpr std::size_t max_error_bytes = 6000;

Command with_entry(Command command, const fs::path& folder, const StudyEntry& entry) {
  command.insert(command.end(),
                 {"--port=0", "--out=" + folder.string(), "--served=" + served_flag(entry)});
  command.insert(command.end(), entry.arguments.begin(), entry.arguments.end());
  return command;
}

std::optional<std::string> take_line(std::string& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = text.substr(0, end);
  text.erase(0, end + 1);
  return line;
}

}  // namespace

StudyProcess::StudyProcess(std::string name, Command command, const fs::path& folder,
                           const StudyEntry& entry)
    : name_(std::move(name)), process_(with_entry(std::move(command), folder, entry)) {}

std::optional<std::string> StudyProcess::poll() {
  const bool has_exited = process_.has_exited();
  drain(process_.output(), output_);
  drain(process_.errors(), log_);
  while (const auto line = take_line(output_)) {
    if (const Json json = Json::parse(*line, nullptr, false); json.contains("url"))
      status_ = ServedStatus::from_json(json);
  }
  while (const auto line = take_line(log_)) {
    if (error_.empty() && !line->starts_with(error_prefix)) {
      log::info("{}: {}", name_, line->substr(line->find(' ') + 1));  // Without its time.
    } else if (error_.size() < max_error_bytes) {
      error_ += error_.empty() ? line->substr(error_prefix.size()) : '\n' + *line;
    }
  }
  return has_exited ? std::optional(process_.end()) : std::nullopt;
}

void StudyProcess::stop() {
  is_stopping_ = true;
  process_.close_input();
}

}  // namespace brood::producer
