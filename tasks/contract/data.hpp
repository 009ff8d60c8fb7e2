// A study's data: what a problem makes of the user's files, and where it finds that again.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "datasets/fingerprint.hpp"

namespace brood {

/// The user's files, packed to travel.
struct Data {
  std::string training;  // With the validation split. Large data only names its shards here.
  std::string test;      // Never leaves the study's folder. Empty if there is no test split.
  Json summary;          // Has `notes`, a list of sentences for the user.
  /// The hashes of the shards that each of the two names.
  std::vector<std::string> training_shards = {};
  std::vector<std::string> test_shards = {};
  /// Decides whether a resume has the same data.
  datasets::Fingerprint fingerprint = {};
  /// The test split of an earlier study whose data is mixed in. `test_shards` has its shards too.
  std::string earlier_test = {};
};

/// May write shards into the empty folder `shards`, each named by its SHA-256.
using LoadData = Data (*)(const Json& settings, const std::filesystem::path& path,
                          const std::filesystem::path& shards);

/// Where a `Data` is stored. Its files have been checked against their hashes.
struct DataFiles {
  std::filesystem::path training;
  /// Empty if there is no test split, and for all that does not report a chosen model.
  std::optional<std::filesystem::path> test = {};
  std::filesystem::path shards = {};
};

/// Adds an earlier study's training split to what a `LoadData` gave, with the same `shards`.
using MixData = void (*)(const Json& settings, Data& data, const DataFiles& earlier,
                         const std::filesystem::path& shards);

/// How a problem learns from data without labels.
struct UnlabelledData {
  /// Adds the user's files at `path` to `Data::training`, and notes that in the summary.
  void (*add)(Data& data, const std::filesystem::path& path,
              const std::filesystem::path& shards) = nullptr;
  /// Decides whether a resume has the same files.
  std::string (*digest_of)(const std::filesystem::path& path) = nullptr;
};

}  // namespace brood
