// Where a study's files are.
#pragma once

#include <cstdint>

#include "common/files.hpp"

namespace brood::producer {

struct StudyFolder {
  fs::path database() const { return path / "study.db"; }
  fs::path training_data() const { return path / "training.data"; }
  fs::path test_data() const { return path / "test.data"; }
  fs::path earlier_test_data() const { return path / "earlier-test.data"; }
  fs::path earlier_model() const { return path / "earlier.model"; }
  fs::path weights() const { return path / "start-weights"; }
  fs::path pools() const { return path / "neuron-pools"; }
  fs::path shards() const { return path / "data-shards"; }
  fs::path fingerprint() const { return path / "fingerprint.json"; }
  fs::path models() const { return path / "kept-models"; }
  /// `kind` is one of `model_kinds`.
  fs::path model_file(std::int64_t individual, std::string_view kind) const {
    return models() / fmt::format("{}.{}", individual, kind);
  }
  /// It is there until a new study's first commit, which tells a start that was cut off from a
  /// study that was damaged.
  fs::path starting() const { return path / ".starting"; }

  /// Whether a brood has locked the folder to run the study.
  bool is_in_use() const;

  fs::path path;
};

/// Throws an `Error` that names the file unless it has that SHA-256.
void require_intact(const fs::path& file, const std::string& hash);
std::string read_intact(const fs::path& file, const std::string& hash);

}  // namespace brood::producer
