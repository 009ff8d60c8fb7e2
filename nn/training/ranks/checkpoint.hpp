// A training's state as one file, which any number of ranks can resume with any grain.
#pragma once

#include "nn/training/ranks/partition.hpp"

namespace brood::nn::ranks {

/// How far a training has come.
struct Position {
  std::string identity;  // Of its genome, data and seed.
  std::int64_t step = 0;
  double summed_loss = 0;  // Over the images of this epoch.
  Json curves = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Position, identity, step, summed_loss, curves)
};

/// Every rank makes the same calls. Only rank 0 touches the file.
class Checkpoint {
 public:
  Checkpoint(fs::path file, Widths widths, Partition& partition, Ranks& ranks)
      : file_(std::move(file)), widths_(std::move(widths)), partition_(partition), ranks_(ranks) {}

  /// Empty unless the file is a checkpoint.
  static std::string identity_in(const fs::path& file);

  /// Changes nothing if there is no file. Throws `Misuse` if it is of another training.
  void resume(Position& position);
  void save(const Position& position);
  /// For rank 0, the weights of all layers.
  std::vector<float> weights();

 private:
  std::string whole(std::size_t layer, Partition::Table which);

  fs::path file_;
  Widths widths_;
  Partition& partition_;
  Ranks& ranks_;
};

}  // namespace brood::nn::ranks
