// The flags that `search`, `producer` and `demo` share, and the study that they ask for.
#pragma once

#include "cli/program.hpp"
#include "producer/open/open.hpp"

namespace brood::cli {

struct StudyFlags {
  void declare(CLI::App& command);
  /// Only `--from` and `--trials`.
  void declare_earlier_work(CLI::App& command);
  /// With no source and no study to resume, it is the demo's.
  producer::OpenedStudy open() const;
  bool resumes() const;

  fs::path source;  // Data, a study file or DiTEF's state folder.
  fs::path data_path;
  fs::path out;
  fs::path from;
  fs::path trials;
  bool keeps_data = false;
  bool is_by_hand = false;
  std::optional<double> minutes;
  std::optional<std::int64_t> evaluations;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> problem_name;
  std::optional<std::string> algorithm_name;
  Json problem = Json::object();  // Its settings.
  bool json = false;

 private:
  /// What `source` and `data_path` ask for.
  producer::StudyRequest read_source() const;
};

}  // namespace brood::cli
