#include "tasks/images/data/mixing.hpp"

#include <fmt/ranges.h>

#include "datasets/shards/shards.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {
namespace {

using datasets::ImageSet;
using Names = std::vector<std::string>;

/// More would only teach a network these few images by heart.
constexpr std::size_t most_repeats = 10;

Names lacking_in(const Names& classes, Names all) {
  std::erase_if(all, [&](const std::string& name) { return class_named(classes, name); });
  return all;
}

Names classes_of_both(const Names& own, Names classes, const Names& wanted) {
  if (wanted.empty()) {
    std::ranges::copy(lacking_in(classes, own), std::back_inserter(classes));
    return classes;
  }
  std::erase_if(classes, [&](const std::string& name) {
    return class_named(own, name) || !class_named(wanted, name);
  });
  if (classes.empty()) return own;
  classes.insert(classes.begin(), own.begin(), own.end());
  std::ranges::stable_sort(classes, {},
                           [&](const std::string& name) { return class_named(wanted, name); });
  return classes;
}

/// Data in 8 bits has the full range, and stays as it is.
ValueRange range_of_both(ValueRange own, ValueRange earlier) {
  if (own.is_full() || earlier.is_full()) return own.is_full() ? earlier : own;
  return {std::min(own.low, earlier.low), std::max(own.high, earlier.high)};
}

Image in_range(Image image, ValueRange from, ValueRange to) {
  for (std::uint8_t& level : image.pixels)
    level = to.level_of(from.low + (level * (from.high - from.low) + 127) / 255);
  return image;
}

/// Gives the images in the size, the colours, the range and the classes of `form`.
ImageSet adapted(ImageSet images, ImageSet form, Relabel relabel) {
  const Labels labels = labels_among(form.classes, images.classes);
  const bool keeps_levels = images.range == form.range || images.range.is_full();
  form.storage = images.storage;
  for (std::size_t i = 0; i < images.size(); ++i) {
    datasets::Example& example = images.examples[i];
    relabel(example.target, labels, static_cast<int>(form.classes.size()));
    if (images.shape == form.shape && keeps_levels) {
      form.examples.push_back(std::move(example));
      continue;
    }
    Image image = fitted(images.image(i), form.shape);
    if (!keeps_levels) image = in_range(std::move(image), images.range, form.range);
    form.add(example.name, example.target, std::move(image));
  }
  return form;
}

/// The new images are repeated, so that few of them are not lost among many earlier ones.
ImageSet mixed(const ImageSet& own, const ImageSet& earlier, Json& notes) {
  const auto repeats = std::clamp<std::size_t>(earlier.size() / own.size(), 1, most_repeats);
  ImageSet all = own;
  for (std::size_t i = 1; i < repeats; ++i) all.append(own);
  all.append(earlier);
  notes.push_back(fmt::format("Training has {} images of the earlier study, and {} new ones{}.",
                              earlier.size(), own.size(),
                              repeats > 1 ? fmt::format(" {} times each", repeats) : ""));
  return all;
}

}  // namespace

ImageSet mix_shards(Data& data, const DataFiles& earlier, const fs::path& shards, Relabel relabel,
                    const Names& wanted) {
  const ImageSet own = datasets::map_shards(data.training, Split::train, shards);
  const ImageSet old = datasets::map_data_file(earlier.training, Split::train, earlier.shards);
  const ImageSet form{.shape = own.shape,
                      .classes = classes_of_both(own.classes, old.classes, wanted),
                      .range = range_of_both(own.range, old.range)};
  // Held-out images may be larger than those for training.
  const auto in_shape = [&](ImageSet images, Shape shape) {
    ImageSet shaped = form;
    shaped.shape = shape;
    return adapted(std::move(images), std::move(shaped), relabel);
  };
  const auto own_split = [&](const std::string& index, Split split) {
    const ImageSet images = datasets::map_shards(index, split, shards);
    return in_shape(images, images.shape);
  };
  const auto old_split = [&](const fs::path& file, Split split, Shape shape) {
    return in_shape(datasets::map_data_file(file, split, earlier.shards), shape);
  };
  Json& notes = data.summary["notes"];
  if (form.range != own.range)
    notes.push_back("With the earlier images: " + datasets::describe(form.range));
  if (const Names added = lacking_in(old.classes, form.classes); !added.empty())
    notes.push_back(
        fmt::format("The earlier images have no labels of {}.", fmt::join(added, ", ")));

  ImageSet validation = own_split(data.training, Split::validation);
  const Names labelled = lacking_in(data.summary.value("unlabelled", Names()), own.classes);
  // Or else no threshold would be chosen for these classes, and nothing would keep them learned.
  if (const Names kept = lacking_in(labelled, form.classes); !kept.empty()) {
    validation.append(old_split(earlier.training, Split::validation, validation.shape));
    notes.push_back(fmt::format(
        "The new images have no labels of {}, so the earlier validation split is used too.",
        fmt::join(kept, ", ")));
  }
  ImageSet train = mixed(adapted(own, form, relabel), adapted(old, form, relabel), notes);
  datasets::ShardIndex training;
  training.add(Split::train, train, shards);
  training.add(Split::validation, validation, shards);

  datasets::ShardIndex test;
  test.add(Split::test, own_split(data.test, Split::test), shards);
  datasets::ShardIndex earlier_test;
  if (earlier.test)
    earlier_test.add(Split::test, old_split(*earlier.test, Split::test, form.shape), shards);

  const Names replaced = std::exchange(data.test_shards, test.shards());
  std::ranges::copy(earlier_test.shards(), std::back_inserter(data.test_shards));
  data.training_shards = training.shards();
  for (const std::string& hash : replaced) {
    if (std::ranges::count(data.test_shards, hash) + std::ranges::count(training.shards(), hash) ==
        0)
      fs::remove(shards / hash);
  }
  data.training = training.bytes();
  data.test = test.bytes();
  data.earlier_test = earlier_test.bytes();
  data.summary["classes"] = form.classes;
  return train;
}

}  // namespace brood::images
