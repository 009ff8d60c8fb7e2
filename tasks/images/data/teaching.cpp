#include "tasks/images/data/teaching.hpp"

namespace brood::images {

std::string taught_data(const Head& head, const RunnableModel& teacher, const fs::path& file,
                        const fs::path& shards) {
  const ImageSet images = datasets::map_unlabelled(file, shards);
  std::vector<std::vector<float>> targets;
  targets.reserve(images.size());
  for (std::size_t i = 0; i < images.size(); ++i)
    targets.push_back(head.taught_target(teacher, images.image(i)));
  auto index = datasets::ShardIndex::from(read_file(file));
  index.label_unlabelled(targets);
  return index.bytes();
}

ImageSet with_taught_images(ImageSet train, const fs::path& file, const fs::path& shards) {
  const ImageSet taught = datasets::map_unlabelled(file, shards);
  if (taught.size() == 0 || !taught[0].is_model_labelled) return train;
  // People's labels stay about half of all, so that the teacher's mistakes do not outweigh them.
  constexpr std::size_t most_repeats = 20;
  const ImageSet checked = train;
  for (std::size_t i = 1; i < std::min(most_repeats, taught.size() / checked.size()); ++i)
    train.append(checked);
  train.append(taught);
  return train;
}

}  // namespace brood::images
