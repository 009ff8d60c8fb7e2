// Image sets on disk: a small index with the names and labels, and the pixels in shards that are
// named by their SHA-256. No more than a few shards are ever in a writer's memory.
#pragma once

#include <functional>

#include "common/json.hpp"
#include "datasets/shards/image_set.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

constexpr std::size_t shard_bytes = std::size_t{32} << 20;

/// The index of one or two splits.
class ShardIndex {
 public:
  /// Takes what `bytes` gave.
  static ShardIndex from(std::string_view bytes);

  /// Writes the shards of a set whose examples have no pixels yet. `image_of` gives each one's, in
  /// the set's shape, and is called from several threads.
  void add(Split split, const ImageSet& set, const std::function<Image(std::size_t)>& image_of,
           const fs::path& shard_folder);
  /// For a set that has its pixels.
  void add(Split split, const ImageSet& set, const fs::path& shard_folder);

  /// The same for images that no person has labelled, in place of any that the index has. Their
  /// targets count only if they are `is_labelled`, by a model.
  void set_unlabelled(const ImageSet& set, const std::function<Image(std::size_t)>& image_of,
                      bool is_labelled, const fs::path& shard_folder);
  /// Gives each of those images a model's target.
  void label_unlabelled(const std::vector<std::vector<float>>& targets);

  std::vector<std::string> shards() const;
  /// Empty if no split has an example.
  std::string bytes() const;

 private:
  Json splits_ = Json::object();
};

/// Maps the shards of a split in an index. The set is empty if the index has no such split.
ImageSet map_shards(std::string_view index, Split split, const fs::path& shard_folder);
/// The same for a study's data file, which has an index or is one of `released_files.hpp`.
ImageSet map_data_file(const fs::path& file, Split split, const fs::path& shard_folder);
/// The images in a study's data file that no person has labelled.
ImageSet map_unlabelled(const fs::path& file, const fs::path& shard_folder);

}  // namespace brood::datasets
