#include "datasets/images/idx.hpp"

#include <zlib.h>

#include <array>
#include <boost/algorithm/string.hpp>
#include <boost/endian/conversion.hpp>
#include <memory>
#include <span>

namespace brood::datasets {
namespace {

constexpr std::size_t most_idx_bytes = std::size_t{1} << 30;

Split split_of_idx(const std::string& name) {
  if (boost::contains(name, "t10k") || boost::contains(name, "test")) return Split::test;
  return split_among_words(name).value_or(Split::train);
}

/// Such as `train-images-idx3-ubyte.gz`. Beside an archive may lie what it unpacks to.
std::optional<fs::path> find_idx(const fs::path& folder, const std::vector<std::string>& files,
                                 Split split, std::string_view content) {
  std::map<std::string, fs::path> found;
  for (const std::string& file : files) {
    const std::string name = boost::to_lower_copy(fs::path(file).filename().string());
    if (!boost::contains(name, "idx") || !boost::contains(name, content)) continue;
    if (is_image_file(name) || split_of_idx(name) != split) continue;
    found.emplace(plain_name(boost::erase_all_copy(boost::erase_last_copy(name, ".gz"), ".")),
                  folder / file);
  }
  if (found.size() > 1) {
    throw Error("both {} and {} hold {}; keep one of them there", found.begin()->second.string(),
                found.rbegin()->second.string(), content);
  }
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

std::string contents_of(const IdxFile& file) {
  return fmt::format("{} ", file.sizes.back()).append(file.values.begin(), file.values.end());
}

/// Labels are the files' bytes as yet.
void add_idx_images(const fs::path& image_file, const fs::path& label_file, Split split,
                    LabelledImages& data) {
  const IdxFile images(image_file);
  const IdxFile labels(label_file);
  const std::vector<std::size_t>& sizes = images.sizes;
  const std::size_t channels = sizes.size() == 4 ? sizes[3] : 1;
  if (sizes.size() < 3 || sizes.size() > 4 || (channels != 1 && channels != 3))
    throw Error("{} is not [image][row][column]", image_file.string());
  if (labels.values.size() != sizes[0]) {
    throw Error("{} has {} images, but {} has {} labels", image_file.string(), sizes[0],
                label_file.string(), labels.values.size());
  }
  data.fingerprint.add(fmt::format("the {} images", name_of(split)), contents_of(images));
  data.fingerprint.add(fmt::format("the {} labels", name_of(split)), contents_of(labels));
  const std::string name = image_file.filename();
  const std::size_t size = images.values.size() / sizes[0];
  for (std::size_t i = 0; i < sizes[0]; ++i) {
    const std::uint8_t* pixels = &images.values[i * size];
    data.images.push_back({.name = fmt::format("{}, image {}", name, i + 1),
                           .origin = std::to_string(i),
                           .label = labels.values[i],
                           .split = split,
                           .image = {.height = static_cast<int>(sizes[1]),
                                     .width = static_cast<int>(sizes[2]),
                                     .channels = static_cast<int>(channels),
                                     .pixels = {pixels, pixels + size}}});
  }
}

}  // namespace

IdxFile::IdxFile(const fs::path& file) {
  refuse_special_file(file);
  require_may_read(file);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> input(gzopen(file.c_str(), "rbe"), gzclose);
  if (!input) throw Error("cannot read {}: {}", file.string(), last_system_error());
  const auto fill = [&](std::span<std::uint8_t> bytes) {
    if (gzfread(bytes.data(), 1, bytes.size(), input.get()) != bytes.size())
      throw Error("{} ends too early, or is damaged", file.string());
  };
  std::array<std::uint8_t, 4> word{};
  fill(word);
  if (boost::endian::load_big_u24(word.data()) != 0x08 || word[3] == 0)
    throw Error("{} is no IDX file of unsigned bytes", file.string());
  std::size_t count = 1;
  for (int axes = word[3]; axes > 0; --axes) {
    fill(word);
    count *= sizes.emplace_back(boost::endian::load_big_u32(word.data()));
    if (count == 0 || count > most_idx_bytes)
      throw Error("{} must hold from 1 byte to 1 GiB", file.string());
  }
  // In steps, so that a damaged header allocates little.
  for (std::size_t filled = 0; filled < count; filled = values.size()) {
    values.resize(std::min(count, 2 * filled + 4096));
    fill(std::span(values).subspan(filled));
  }
  // Reading on has zlib check the checksum.
  if (gzread(input.get(), word.data(), 1) != 0)
    throw Error("{} is damaged, or longer than its header says", file.string());
}

LabelledImages read_idx_folder(const fs::path& folder) {
  const std::vector<std::string> files = find_files(folder);
  LabelledImages data;
  for (const Split split : all_splits) {
    const auto image_file = find_idx(folder, files, split, "images");
    if (!image_file) continue;
    const auto label_file = find_idx(folder, files, split, "labels");
    if (!label_file) throw Error("{} has no IDX file of labels beside it", image_file->string());
    add_idx_images(*image_file, *label_file, split, data);
  }
  std::map<int, int> labels_by_byte;
  for (const LabelledImage& image : data.images) labels_by_byte[image.label] = 0;
  for (auto& [byte, label] : labels_by_byte) {
    label = static_cast<int>(data.classes.size());
    data.classes.push_back(std::to_string(byte));
  }
  for (LabelledImage& image : data.images) image.label = labels_by_byte[image.label];
  return data;
}

}  // namespace brood::datasets
