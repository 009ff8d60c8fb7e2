// The weights, checkpoints and taught data that later trainings and rounds may start from, as files
// named by their hashes.
#pragma once

#include <set>

#include "producer/store/best_models.hpp"

namespace brood::producer {

class StartWeights {
 public:
  explicit StartWeights(fs::path folder) : folder_(std::move(folder)) {}

  /// Downloads those that `rule` wants, and takes the others off their outcomes.
  void fetch(std::vector<Outcome>& outcomes, const KeepRule& rule, const Fetch& fetch) const;
  /// Gives the hash.
  std::string write(std::string_view bytes) const;
  /// Throws `Error` if the file is missing or damaged.
  std::string read(const std::string& hash) const { return read_intact(folder_ / hash, hash); }
  /// Gives a blob's bytes, and keeps no file of them. Empty if the blob is gone.
  std::optional<std::string> download(const std::string& hash, const Fetch& fetch) const;
  /// Whether the file is there, and undamaged.
  bool has(const std::string& hash) const;
  /// Removes all other files.
  void keep_only(const std::set<std::string>& hashes) const;

 private:
  fs::path folder_;
};

}  // namespace brood::producer
