#include "producer/study/open_batches.hpp"

#include "common/crypto.hpp"

namespace brood::producer {
namespace {

OpenBatch with_new_key(IndividualId first_id, std::vector<Candidate> candidates) {
  return {{.key = random_hex(12), .first_id = first_id, .candidates = std::move(candidates)}};
}

}  // namespace

OpenBatches::OpenBatches(std::vector<Batch> stored, StudyWriter& writer) : writer_(writer) {
  for (Batch& batch : stored) batches_.emplace_back(std::move(batch)).is_stored = true;
}

OpenBatch& OpenBatches::with_key(const std::string& key) {
  return *std::ranges::find(batches_, key, &Batch::key);
}

OpenBatch& OpenBatches::open(IndividualId first_id, std::vector<Candidate> candidates) {
  return batches_.emplace_back(with_new_key(first_id, std::move(candidates)));
}

void OpenBatches::close(OpenBatch& batch, std::int64_t count) {
  if (batch.is_stored) writer_.close_batch(batch);
  batch.candidates.erase(batch.candidates.begin(), batch.candidates.begin() + count);
  if (batch.candidates.empty()) {
    batches_.erase(std::ranges::find(batches_, batch.key, &Batch::key));
  } else {
    batch = with_new_key(batch.first_id + count, std::move(batch.candidates));
  }
}

void OpenBatches::store() {
  for (OpenBatch& batch : batches_) {
    if (!std::exchange(batch.is_stored, true)) writer_.open_batch(batch);
  }
}

}  // namespace brood::producer
