// `brood export`: chooses an individual of a study, and writes it to a file.
#pragma once

#include "producer/report/results.hpp"

namespace brood::producer {

struct ExportRequest {
  /// Its extension says what is written: the model, or the genome.
  fs::path file;
  /// The default is the fittest of `role` that was kept and whose metrics are within `limits`.
  std::optional<IndividualId> individual;
  std::string role;
  std::map<std::string, double> limits;
  Aims aims;
  bool int8 = false;
  bool channels_first = false;
};

/// Gives what a user should know of the model. A trained model's report is also written beside it.
std::string export_to_file(StudyReader& reader, const ExportRequest& request);

}  // namespace brood::producer
