// The data of one `brood train`, packed as for a study, and what becomes of the trained model.
#pragma once

#include "common/crypto.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

/// A `Misuse` names the file too.
template <class Genes>
Genes read_genome(const Json& genome, const fs::path& file) try {
  return Genes::from(genome);
} catch (const Misuse& error) {
  throw Misuse("{}: {}", file.string(), error.what());
}

class PackedData {
 public:
  PackedData(const ProblemKind& problem, const ImageKind& kind, const TrainRequest& request);

  const Json& settings() const { return settings_; }
  ImageSet split(Split split) const;

  /// The same for the same images in the same splits.
  std::string digest() const { return sha256(data_.training); }

  /// Writes the model, and adds its file, cost and test metrics to `result`.
  Findings finish(const nn::Model& model, const Json& genome, const Json& layers,
                  Json result) const;

 private:
  ImageKind kind_;
  fs::path out_;
  bool holds_test_out_;
  Json settings_;
  TemporaryFolder folder_;
  Data data_;
};

}  // namespace brood::images
