#include "datasets/boxes/image_index.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <ranges>

#include "datasets/unicode.hpp"

namespace brood::datasets {
namespace {

using PathParts = std::vector<std::string>;

PathParts lower_parts(const std::string& path) {
  return parts_of(boost::to_lower_copy(composed(path)));
}

auto folders_in(const PathParts& parts) { return parts | std::views::take(parts.size() - 1); }

std::ptrdiff_t common_length(auto first, auto second) {
  return std::ranges::mismatch(first, second).in1 - first.begin();
}

}  // namespace

PathParts parts_of(const std::string& path) {
  PathParts parts;
  boost::split(parts, path, boost::is_any_of("/\\"));
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return parts;
}

std::string without_image_extension(const std::string& name) {
  return is_image_file(name) ? name.substr(0, name.rfind('.')) : name;
}

bool is_layout_folder(const std::string& name) {
  static const std::set<std::string> names{"images", "labels", "jpegimages", "annotations"};
  return names.contains(boost::to_lower_copy(name));
}

bool is_preview(const std::string& file) {
  return std::ranges::any_of(fs::path(file).parent_path(), [](const fs::path& folder) {
    const std::string name = plain_name(folder);
    return std::ranges::any_of(std::array{"visualization", "visualisation", "preview", "thumbnail"},
                               [&](const std::string& word) {
                                 return name.ends_with(word) || name.ends_with(word + 's');
                               });
  });
}

std::optional<Split> split_by_folders(const std::string& file) {
  for (const fs::path& folder : fs::path(file).parent_path()) {
    if (const auto split = split_of_folder(folder)) return split;
  }
  return std::nullopt;
}

std::optional<Split> split_of_labels_file(const std::string& file) {
  const auto by_name = split_among_words(fs::path(file).filename());
  return by_name ? by_name : split_by_folders(file);
}

std::string pairing_key(const std::string& file) {
  const fs::path path(composed(file));
  fs::path key;
  for (const fs::path& folder : path.parent_path()) {
    if (!is_layout_folder(folder)) key /= folder;
  }
  return key / path.stem();
}

ImageIndex::ImageIndex(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    if (!is_image_file(file)) continue;
    Entry entry{.file = file, .parts = lower_parts(file), .split = split_by_folders(file)};
    std::vector<Entry>& namesakes = by_stem_[without_image_extension(entry.parts.back())];
    namesakes.push_back(std::move(entry));
  }
}

std::vector<std::string> ImageIndex::fitting(const std::string& name,
                                             const std::string& labels_file) const {
  const PathParts wanted = lower_parts(name);
  if (wanted.empty()) return {};
  const auto namesakes = by_stem_.find(without_image_extension(wanted.back()));
  if (namesakes == by_stem_.end()) return {};

  const PathParts labels = lower_parts(labels_file);
  const std::string labels_stem = fs::path(labels.back()).stem();
  const auto split_of_labels_folder = split_by_folders(labels_file);
  const auto split_of_labels = split_among_words(labels_file);
  const auto shares_the_labels_name = [&](const std::string& folder) {
    return labels_stem == folder || labels_stem.ends_with('_' + folder);
  };
  std::map<std::array<std::ptrdiff_t, 8>, std::vector<std::string>> by_fit;
  for (const auto& [file, parts, split] : namesakes->second) {
    if (split && split_of_labels_folder && split != split_of_labels_folder) continue;
    const std::array<std::ptrdiff_t, 8> fit{
        common_length(folders_in(parts) | std::views::reverse,
                      folders_in(wanted) | std::views::reverse),
        std::ranges::any_of(folders_in(parts), shares_the_labels_name),
        split && split == split_of_labels,
        common_length(folders_in(parts), folders_in(labels)),
        !is_preview(file),
        parts.back() == wanted.back(),
        -std::ssize(parts),
        std::ranges::count(parts, "jpegimages")};
    by_fit[fit].push_back(file);
  }
  return by_fit.empty() ? std::vector<std::string>() : by_fit.rbegin()->second;
}

std::vector<std::string> ImageIndex::fitting_own_file(const std::string& labels_file,
                                                      const std::string& name_inside) const {
  const std::string own_name = pairing_key(labels_file);
  const std::string stem = fs::path(own_name).filename();
  const PathParts inside = parts_of(composed(name_inside));
  const bool names_agree = !inside.empty() && without_image_extension(inside.back()) == stem;
  const std::string extension =
      names_agree && is_image_file(name_inside) ? extension_of(name_inside) : "";
  const std::vector<std::string> images = fitting(own_name + extension, labels_file);
  return images.empty() ? fitting(name_inside, labels_file) : images;
}

std::optional<std::string> ImageIndex::find(const std::string& name, const std::string& labels_file,
                                            Remarks& remarks) const {
  return only_image(fitting(name, labels_file), fmt::format("{:.200} of {}", name, labels_file),
                    remarks);
}

std::optional<std::string> only_image(const std::vector<std::string>& images,
                                      const std::string& labels, Remarks& remarks) {
  if (images.size() == 1) return images.front();
  if (images.empty()) {
    remarks.left_out.push_back({labels, "the labels fit no image"});
  } else {
    remarks.left_out.push_back({fmt::format("{} (for {})", labels, first_few(images, 2)),
                                "the labels fit several images; rename or remove all but one"});
  }
  return std::nullopt;
}

}  // namespace brood::datasets
