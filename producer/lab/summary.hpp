// A study's line in a lab's list. It is read again only if the database may have changed.
#pragma once

#include "common/json.hpp"
#include "producer/store/folder.hpp"

namespace brood::producer {

class Summary {
 public:
  /// It has `failure` if the study cannot be read, and is empty if there is none.
  const Json& of(const StudyFolder& folder);

 private:
  std::vector<std::int64_t> stamp_;
  Json json_;
};

}  // namespace brood::producer
