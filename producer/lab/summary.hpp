// What a lab's list shows of a study's database, which is read again only if it may have changed.
#pragma once

#include "producer/store/records.hpp"

namespace brood::producer {

struct StudySummary {
  std::string problem;
  std::string algorithm;
  std::string data;  // A hash, which is the same for studies of the same files.
  Tally tally;
};

class SummaryCache {
 public:
  /// Empty if the folder has no study. Throws if the study cannot be read.
  std::optional<StudySummary> of(const StudyFolder& folder);

 private:
  std::vector<std::int64_t> stamp_;
  std::optional<StudySummary> summary_;
};

}  // namespace brood::producer
