// A network that a user names to train on or to start from: a study's, an exported one, or a
// genome.
#pragma once

#include "nn/model.hpp"
#include "producer/store/records.hpp"

namespace brood::producer {

struct NetworkSource {
  /// Takes a study's folder, an ONNX file that brood wrote, or a genome's file. `individual` is
  /// one of a study's, in place of its best.
  static NetworkSource read(const fs::path& path, std::optional<IndividualId> individual = {});
  /// Throws `Misuse` if there is none.
  const Genome& required_genome() const;

  fs::path path;
  Choice
      problem;  // With the settings that the network was trained under, as far as they are known.
  std::optional<Genome> genome = {};    // An ONNX file from before version 0.5 has none.
  std::optional<nn::Model> model = {};  // A genome's file has none.
};

}  // namespace brood::producer
