#include "datasets/shards/shards.hpp"

#include <array>
#include <mutex>

#include "common/blob_file.hpp"
#include "common/bundle.hpp"
#include "common/mapped_file.hpp"
#include "datasets/parallel.hpp"
#include "datasets/shards/released_files.hpp"

namespace brood::datasets {
namespace {

constexpr BundleKind shard_index_kind{.name = "sharded images", .format = 2};

constexpr const char* unlabelled_key = "unlabelled";

std::string key_of(Split split) {
  return std::array{"train", "validation", "test"}.at(static_cast<std::size_t>(split));
}

/// Takes images in any order, and writes each shard once it is whole.
class ShardWriter {
 public:
  ShardWriter(const ImageSet& set, fs::path folder)
      : folder_(std::move(folder)),
        count_(set.size()),
        image_bytes_(set.shape.size()),
        per_shard_(std::max<std::size_t>(1, shard_bytes / image_bytes_)),
        shards_((count_ + per_shard_ - 1) / per_shard_),
        hashes_(shards_.size()) {}

  void put(std::size_t index, const Image& image) {
    if (image.pixels.size() != image_bytes_) throw std::logic_error("an image has another shape");
    const std::size_t number = index / per_shard_;
    const std::size_t images = std::min(per_shard_, count_ - number * per_shard_);
    Shard& shard = shards_[number];
    {
      const std::scoped_lock lock(mutex_);
      shard.bytes.resize(images * image_bytes_);
      std::ranges::copy(image.pixels, &shard.bytes[index % per_shard_ * image_bytes_]);
      if (++shard.filled < images) return;
    }
    hashes_[number] = write_blob(folder_, std::exchange(shard.bytes, {}));
  }

  const std::vector<std::string>& hashes() const { return hashes_; }

 private:
  struct Shard {
    std::string bytes;
    std::size_t filled = 0;
  };

  fs::path folder_;
  std::size_t count_;
  std::size_t image_bytes_;
  std::size_t per_shard_;
  std::mutex mutex_;
  std::vector<Shard> shards_;
  std::vector<std::string> hashes_;
};

Json write_part(const std::string& job, const ImageSet& set,
                const std::function<Image(std::size_t)>& image_of, const fs::path& shard_folder) {
  ShardWriter writer(set, shard_folder);
  std::vector<std::uint32_t> digests(set.size());
  for_each_in_parallel(job, set.size(), [&](std::size_t index) {
    const Image image = image_of(index);
    digests[index] = image.source.digest;
    writer.put(index, image);
  });
  Json entry;
  entry["shape"] = sizes_of(set.shape);
  entry["classes"] = set.classes;
  entry["range"] = {set.range.low, set.range.high};
  entry["shards"] = writer.hashes();
  entry["digests"] = digests;
  for (const Example& example : set.examples) {
    entry["names"].push_back(example.name);
    entry["targets"].push_back(example.target);
  }
  return entry;
}

ImageSet map_part(std::string_view index, const std::string& key, const fs::path& shard_folder) {
  if (index.empty()) return {};
  const Json header = shard_index_kind.open(index);
  if (!header.at("splits").contains(key)) return {};
  const Json& entry = header["splits"][key];
  ImageSet set{.shape = shape_from(entry.at("shape")), .classes = entry.at("classes")};
  // Format 1 has neither a range nor digests.
  if (entry.contains("range")) set.range = {entry["range"].at(0), entry["range"].at(1)};
  std::vector<std::uint32_t> digests = entry.value("digests", Json::array());
  digests.resize(entry.at("names").size());
  const Json& names = entry.at("names");
  for (const Json& hash : entry.at("shards")) {
    const auto shard = map_file(shard_folder / hash.get<std::string>());
    set.storage.push_back(shard);
    for (std::string_view rest = *shard; !rest.empty();) {
      set.examples.push_back({.name = names.at(set.size()),
                              .target = entry.at("targets").at(set.size()),
                              .pixels = take_bytes(rest, set.shape.size()),
                              .digest = digests.at(set.size()),
                              .is_model_labelled = entry.value("model_labelled", false)});
    }
  }
  if (set.size() != names.size())
    throw Error("the shards in {} hold {} images of {}", shard_folder.string(), set.size(),
                names.size());
  return set;
}

}  // namespace

ShardIndex ShardIndex::from(std::string_view bytes) {
  ShardIndex index;
  index.splits_ = shard_index_kind.open(bytes).at("splits");
  return index;
}

void ShardIndex::add(Split split, const ImageSet& set,
                     const std::function<Image(std::size_t)>& image_of,
                     const fs::path& shard_folder) {
  if (set.size() == 0) return;
  splits_[key_of(split)] =
      write_part(fmt::format("packing the {} split", key_of(split)), set, image_of, shard_folder);
}

void ShardIndex::add(Split split, const ImageSet& set, const fs::path& shard_folder) {
  add(split, set, [&](std::size_t index) { return set.image(index); }, shard_folder);
}

void ShardIndex::set_unlabelled(const ImageSet& set,
                                const std::function<Image(std::size_t)>& image_of, bool is_labelled,
                                const fs::path& shard_folder) {
  splits_[unlabelled_key] = write_part("packing unlabelled frames", set, image_of, shard_folder);
  splits_[unlabelled_key]["model_labelled"] = is_labelled;
}

void ShardIndex::label_unlabelled(const std::vector<std::vector<float>>& targets) {
  splits_.at(unlabelled_key).update({{"targets", targets}, {"model_labelled", true}});
}

std::vector<std::string> ShardIndex::shards() const {
  std::vector<std::string> hashes;
  for (const Json& part : splits_) {
    for (const Json& hash : part.at("shards")) hashes.push_back(hash);
  }
  return hashes;
}

std::string ShardIndex::bytes() const {
  return splits_.empty() ? "" : shard_index_kind.start({{"splits", splits_}});
}

ImageSet map_shards(std::string_view index, Split split, const fs::path& shard_folder) {
  return map_part(index, key_of(split), shard_folder);
}

ImageSet map_unlabelled(const fs::path& file, const fs::path& shard_folder) {
  const auto mapped = map_file(file);
  if (map_released_file(*mapped, Split::train)) return {};
  return map_part(*mapped, unlabelled_key, shard_folder);
}

ImageSet map_data_file(const fs::path& file, Split split, const fs::path& shard_folder) {
  const auto mapped = map_file(file);
  std::optional<ImageSet> released = map_released_file(*mapped, split);
  if (!released) return map_shards(*mapped, split, shard_folder);
  released->storage = {mapped};
  return std::move(*released);
}

}  // namespace brood::datasets
