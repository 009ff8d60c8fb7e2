// The batches that a study has asked for, and whose outcomes have not come.
#pragma once

#include <list>

#include "common/time.hpp"
#include "producer/store/writer.hpp"

namespace brood::producer {

struct OpenBatch : Batch {
  bool in_flight = false;
  bool is_stored = false;
  bool was_sent_twice = false;  // Because its task was overdue.
  Time sent = {};
};

/// The oldest comes first. A batch stays where it is in memory until it is closed.
class OpenBatches {
 public:
  OpenBatches(std::vector<Batch> stored, StudyWriter& writer);

  auto begin() { return batches_.begin(); }
  auto end() { return batches_.end(); }
  auto begin() const { return batches_.begin(); }
  auto end() const { return batches_.end(); }
  bool empty() const { return batches_.empty(); }
  /// The batch must be open.
  OpenBatch& with_key(const std::string& key);

  OpenBatch& open(IndividualId first_id, std::vector<Candidate> candidates);
  /// The first `count` candidates have their outcomes. Any others go out again, under a new key.
  void close(OpenBatch& batch, std::int64_t count);
  /// Writes the batches that are not stored yet. With brief tasks, most end before any commit.
  void store();

 private:
  std::list<OpenBatch> batches_;
  StudyWriter& writer_;
};

}  // namespace brood::producer
