#include "tasks/images/mixing.hpp"

#include <fmt/ranges.h>

#include "datasets/shards/shards.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"

namespace brood::images {
namespace {

/// More would only teach a network these few images by heart.
constexpr std::size_t most_repeats = 10;

}  // namespace

ImageSet adapted(ImageSet earlier, const ImageSet& own, Relabel relabel) {
  Labels labels;
  for (const std::string& name : earlier.classes) labels.push_back(class_named(own.classes, name));
  ImageSet set{.shape = own.shape, .classes = own.classes, .storage = earlier.storage};
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    datasets::Example& example = earlier.examples[i];
    if (relabel != nullptr && !relabel(example.target, labels)) continue;
    if (earlier.shape == own.shape) {
      set.examples.push_back(std::move(example));
    } else {
      set.add(example.name, example.target, fitted(earlier.image(i), own.shape));
    }
  }
  return set;
}

ImageSet mixed(ImageSet own, const ImageSet& earlier, Json& notes) {
  const std::vector<datasets::Example> once = own.examples;
  const auto repeats = std::clamp<std::size_t>(earlier.size() / once.size(), 1, most_repeats);
  for (std::size_t i = 1; i < repeats; ++i)
    own.examples.insert(own.examples.end(), once.begin(), once.end());
  own.examples.insert(own.examples.end(), earlier.examples.begin(), earlier.examples.end());
  own.storage.insert(own.storage.end(), earlier.storage.begin(), earlier.storage.end());
  notes.push_back(fmt::format("Training has {} images of the earlier study, and {} new ones{}.",
                              earlier.size(), once.size(),
                              repeats > 1 ? fmt::format(" {} times each", repeats) : ""));
  return own;
}

void mix_shards(Data& data, const DataFiles& earlier, const fs::path& shards, Relabel relabel) {
  const auto add = [&](datasets::ShardIndex& index, Split split, const ImageSet& set) {
    index.add(split, set, [&](std::size_t i) { return set.image(i); }, shards);
  };
  const ImageSet own = datasets::map_shards(data.training, Split::train, shards);
  const ImageSet old =
      datasets::map_shards(read_file(earlier.training), Split::train, earlier.shards);
  Json& notes = data.summary["notes"];
  std::vector<std::string> added = own.classes;
  std::erase_if(added, [&](const std::string& name) { return class_named(old.classes, name); });
  if (!added.empty())
    notes.push_back(
        fmt::format("The earlier images have no labels of {}.", fmt::join(added, ", ")));

  const ImageSet train = mixed(own, adapted(old, own, relabel), notes);
  datasets::ShardIndex training;
  add(training, Split::train, train);
  add(training, Split::validation, datasets::map_shards(data.training, Split::validation, shards));
  data.training = training.bytes();
  data.training_shards = training.shards();
  data.summary["images"] = train.size();
  if (!earlier.test) return;

  datasets::ShardIndex test;
  add(test, Split::test,
      adapted(datasets::map_shards(read_file(*earlier.test), Split::test, earlier.shards), own,
              relabel));
  data.earlier_test = test.bytes();
  data.test_shards.insert(data.test_shards.end(), test.shards().begin(), test.shards().end());
}

}  // namespace brood::images
