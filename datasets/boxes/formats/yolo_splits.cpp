#include "datasets/boxes/formats/yolo_splits.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "datasets/boxes/image_index.hpp"
#include "datasets/tables/table.hpp"
#include "datasets/unicode.hpp"

namespace brood::datasets {
namespace {

using ImageNames = std::set<std::string>;

/// Paths are written from wherever their tool ran: `../train/images` by Roboflow, `data/obj/1.jpg`
/// by CVAT, or `/content/balls/images/val` on another machine. So leading folders are dropped until
/// the rest is found in `base`; and a copy of the data wins over its original.
std::optional<fs::path> locate_as_spelled(const fs::path& base, const fs::path& root,
                                          std::string written) {
  boost::replace_all(written, "\\", "/");
  const fs::path whole_path = root / written;
  const std::vector<std::string> parts = parts_of(whole_path);
  std::vector<fs::path> guesses;
  if (whole_path.is_relative()) guesses.push_back(base / whole_path);
  if (fs::path(written).is_relative()) guesses.push_back(base / written);
  for (auto first = parts.begin(); first != parts.end(); ++first) {
    if (first + 1 == parts.end()) guesses.push_back(base / whole_path);
    guesses.push_back(base / boost::join(boost::make_iterator_range(first, parts.end()), "/"));
  }
  for (const fs::path& guess : guesses) {
    if (std::error_code unknown; fs::exists(guess, unknown)) return guess;
  }
  return std::nullopt;
}

std::optional<fs::path> locate(const fs::path& base, const fs::path& root,
                               const std::string& written) {
  for (const std::string& spelling : {written, composed(written), decomposed(written)}) {
    if (auto path = locate_as_spelled(base, root, spelling)) return path;
  }
  return std::nullopt;
}

class SplitLists {
 public:
  SplitLists(const Source& source, const YoloConfig& config, Remarks& remarks)
      : top_(fs::canonical(source.folder)),
        base_(top_ / config.folder),
        config_(config),
        remarks_(remarks) {}

  /// `written` names a folder, a file that lists images, or one image.
  ImageNames images_in(const std::string& written) {
    const auto path = locate(base_, config_.root, written);
    if (!path) {
      remarks_.warnings.push_back(
          {config_.file, fmt::format("it names the split {:.200}, which is not there", written)});
      return {};
    }
    if (!fs::is_directory(*path))
      return is_image_file(*path) ? ImageNames{from_top(*path)} : images_listed_by(*path);
    ImageNames images;
    for (const std::string& image : find_images(*path)) images.insert(from_top(*path / image));
    return images;
  }

 private:
  std::string from_top(const fs::path& path) const {
    return path.lexically_normal().lexically_relative(top_);
  }

  ImageNames images_listed_by(const fs::path& list) {
    ImageNames images;
    for (std::string& line : lines_of(read_regular_file(list))) {
      boost::trim(line);
      if (line.empty() || line.starts_with('#')) continue;
      auto image = locate(list.parent_path(), "", line);
      if (!image) image = locate(base_, config_.root, line);
      if (!image) {
        remarks_.left_out.push_back(
            {line.substr(0, 200), fmt::format("{} lists it, but it is not there", from_top(list))});
      } else if (is_image_file(*image)) {
        images.insert(from_top(*image));
      }
    }
    return images;
  }

  fs::path top_;
  fs::path base_;
  const YoloConfig& config_;
  Remarks& remarks_;
};

}  // namespace

std::map<std::string, Split> listed_images(const Source& source, const YoloConfig& config,
                                           Remarks& remarks) {
  SplitLists lists(source, config, remarks);
  std::map<Split, ImageNames> sets;
  std::map<std::string, Split> splits;
  for (const auto& [split, paths] : config.splits) {
    ImageNames images;
    for (const std::string& path : paths) images.merge(lists.images_in(path));
    if (images.empty()) continue;
    // Ultralytics demands a `val`, so data without one names its `train` again.
    const auto twin =
        std::ranges::find_if(sets, [&](const auto& earlier) { return earlier.second == images; });
    if (twin != sets.end()) {
      remarks.notes.push_back(
          fmt::format("The data lists the same images for {0} and {1}; they count for {0}.",
                      name_of(twin->first), name_of(split)));
      continue;
    }
    for (const std::string& image : images) {
      if (!splits.insert_or_assign(image, split).second) {
        remarks.warnings.push_back(
            {image, "it is listed in two splits, and is kept in the held-out one"});
      }
    }
    sets[split] = std::move(images);
  }
  return splits;
}

}  // namespace brood::datasets
