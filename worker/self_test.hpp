// Proves a worker's built-in evaluators and its cache, so that the worker offers only what works.
#pragma once

#include <thread>

#include "worker/blob_cache.hpp"
#include "worker/offered_types.hpp"
#include "worker/program.hpp"

namespace brood::worker {

class SelfTest {
 public:
  /// Returns once all is tested, or on `stop`. What failed is tested again until it passes.
  SelfTest(OfferedTypes& offered, const Programs& programs, const BlobCache& cache,
           const std::stop_token& stop);

 private:
  std::vector<wire::Fault> test(const std::vector<std::string>& types,
                                const std::stop_token& stop) const;
  void repeat_until_passed(std::vector<std::string> failed, const std::stop_token& stop);

  OfferedTypes& offered_;
  const Programs& programs_;
  const BlobCache& cache_;
  std::jthread thread_;
};

}  // namespace brood::worker
