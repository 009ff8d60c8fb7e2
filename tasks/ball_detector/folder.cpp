#include "tasks/ball_detector/folder.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <map>
#include <set>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "tasks/ball_detector/split.hpp"
#include "tasks/image.hpp"
#include "tasks/table.hpp"

namespace brood::ball {
namespace {

using Spellings = std::set<std::string>;
const Spellings ball_names{"ball", "balls"};
const Spellings no_ball_names{"noball", "noballs", "notball", "nonball"};
const std::array<Spellings, 3> split_names{
    {{"train", "training"}, {"validation", "val", "valid"}, {"test", "testing"}}};
constexpr std::array split_titles{"train", "validation", "test"};

/// The entry of `folder` that has one of the names, whatever its letter case and separators.
std::optional<fs::path> find_entry(const fs::path& folder, const Spellings& names) {
  std::optional<fs::path> found;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    std::string name = boost::to_lower_copy(entry.filename().string());
    std::erase_if(name, boost::is_any_of("_- "));
    if (!names.contains(name)) continue;
    if (found)
      throw Error("{} and {} mean the same; keep one of them", found->string(), entry.string());
    found = entry;
  }
  return found;
}

void list_classes(const fs::path& folder, Split split, Role role, std::vector<PatchFile>& files) {
  for (const bool ball : {true, false}) {
    if (!ball && role == Role::positioner) continue;
    const auto class_folder = find_entry(folder, ball ? ball_names : no_ball_names);
    if (!class_folder) {
      throw Error(
          "{} is missing; brood reads patches from ball/ and no_ball/, directly in the data's "
          "folder or in its train/, validation/ and test/",
          (folder / (ball ? "ball" : "no_ball")).string());
    }
    const std::vector<fs::path> images = find_images(*class_folder);
    if (images.empty()) throw Error("{} holds no PNG or JPEG file", class_folder->string());
    for (const fs::path& image : images) {
      files.push_back({.path = image,
                       .below_class = image.lexically_relative(*class_folder),
                       .ball = ball,
                       .split = split});
    }
  }
}

std::vector<PatchFile> list_files(const fs::path& folder, Role role,
                                  std::vector<std::string>& notes) {
  std::array<std::optional<fs::path>, 3> splits;
  std::ranges::transform(split_names, splits.begin(),
                         [&](const Spellings& names) { return find_entry(folder, names); });
  const bool is_split = splits[0] || splits[1] || splits[2];
  if (is_split && !splits[0]) throw Error("{} is missing", (folder / "train").string());
  if (is_split && find_entry(folder, ball_names)) {
    throw Error("{} has both train/ and ball/; move the patches of ball/ into a split",
                folder.string());
  }
  std::vector<PatchFile> files;
  if (!is_split) list_classes(folder, Split::train, role, files);
  for (std::size_t i = 0; i < splits.size(); ++i) {
    if (const auto& split = splits.at(i)) list_classes(*split, static_cast<Split>(i), role, files);
  }
  if (!splits[1]) {
    std::vector<PatchFile*> unsplit;
    for (PatchFile& file : files) {
      if (file.split == Split::train) unsplit.push_back(&file);
    }
    notes.push_back(split_files(unsplit, !splits[2]));
  }
  return files;
}

/// The size is the one that most patches have, so that the error names the odd one out.
nn::Shape read_images(const std::vector<PatchFile>& files, std::vector<Image>& images) {
  std::map<std::pair<int, int>, std::size_t> sizes;
  int channels = 1;
  for (const PatchFile& file : files) {
    const Image& image = images.emplace_back(read_image(file.path));
    if (std::max(image.height, image.width) > max_patch_side) {
      throw Error(
          "{0} is {1}x{2}, but a patch may be at most {3}x{3}; cut patches out of whole frames "
          "first",
          file.path.string(), image.width, image.height, max_patch_side);
    }
    ++sizes[{image.height, image.width}];
    channels = std::max(channels, image.channels);
  }
  const auto [height, width] =
      std::ranges::max_element(sizes, {}, [](const auto& size) { return size.second; })->first;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (images[i].height == height && images[i].width == width) continue;
    throw Error("{} is {}x{}, but the other patches are {}x{}; scale it or remove it",
                files[i].path.string(), images[i].width, images[i].height, width, height);
  }
  return {.height = height, .width = width, .channels = channels};
}

/// The rows of circles.csv, by their files.
class Circles {
 public:
  explicit Circles(const fs::path& folder)
      : file_(find_entry(folder, {"circles.csv"}).value_or(folder / "circles.csv")) {
    if (!fs::exists(file_))
      throw Error("{} is missing; a positioner needs the columns file, x, y and r for each ball",
                  file_.string());
    const Table table(file_, {"file", "x", "y", "r"});
    for (std::size_t row = 0; row < table.size(); ++row) {
      const Circle circle{
          .x = table.number(row, 1), .y = table.number(row, 2), .r = table.number(row, 3)};
      if (circle.r <= 0) throw Error("{}: r must be above 0", table.place(row));
      const Circle& known = circles_.try_emplace(key_of(table.text(row, 0)), circle).first->second;
      if (known.x != circle.x || known.y != circle.y || known.r != circle.r) {
        throw Error("{}: {} has another circle in an earlier row", table.place(row),
                    table.text(row, 0));
      }
    }
  }

  Circle of(const std::string& name, nn::Shape shape) const {
    const auto found = circles_.find(key_of(name));
    if (found == circles_.end()) throw Error("{} has no row for {}", file_.string(), name);
    const Circle circle = found->second;
    if (std::abs(circle.x - shape.width / 2.0) > shape.width ||
        std::abs(circle.y - shape.height / 2.0) > shape.height || circle.r > 2 * shape.width) {
      throw Error(
          "{}: the circle of {} lies far outside its {}x{} patch; x, y and r count in the patch's "
          "pixels",
          file_.string(), name, shape.width, shape.height);
    }
    return circle;
  }

 private:
  static std::string key_of(const std::string& name) {
    return fs::path(boost::replace_all_copy(boost::to_lower_copy(name), "\\", "/"))
        .lexically_normal();
  }

  fs::path file_;
  std::map<std::string, Circle> circles_;
};

std::size_t count_balls(const Patches& patches) {
  return patches.outputs == 1 ? std::ranges::count(patches.targets, 1.0F) : patches.size();
}

bool has_every_class(const Patches& patches) {
  return count_balls(patches) > 0 && (patches.outputs > 1 || count_balls(patches) < patches.size());
}

}  // namespace

Dataset read_folder(const fs::path& folder, Role role) {
  if (!fs::is_directory(folder)) throw Error("{} is no folder", folder.string());
  Dataset data;
  if (fs::exists(folder / rendered_marker))
    data.notes.emplace_back(
        "These patches are rendered by brood. They say nothing about real cameras.");
  const std::vector<PatchFile> files = list_files(folder, role, data.notes);
  const auto circles = role == Role::positioner ? std::optional<Circles>(folder) : std::nullopt;
  std::vector<Image> images;
  const nn::Shape shape = read_images(files, images);

  const std::array splits{&data.train, &data.validation, &data.test};
  for (Patches* split : splits) *split = {.shape = shape, .outputs = outputs_of(role)};
  for (std::size_t i = 0; i < files.size(); ++i) {
    Patches& split = *splits.at(static_cast<std::size_t>(files[i].split));
    const std::string& name = split.names.emplace_back(files[i].path.lexically_relative(folder));
    const Image image = with_channels(std::move(images[i]), shape.channels);
    split.pixels.insert(split.pixels.end(), image.pixels.begin(), image.pixels.end());
    if (circles) {
      std::ranges::copy(circles->of(name, shape).to_outputs(shape),
                        std::back_inserter(split.targets));
    } else {
      split.targets.push_back(files[i].ball ? 1 : 0);
    }
  }
  if (!has_every_class(data.train) || !has_every_class(data.validation)) {
    throw Error("{} has too few patches to split; each class needs at least two", folder.string());
  }

  std::string counts = fmt::format("{}x{} {} patches", shape.width, shape.height,
                                   shape.channels == 1 ? "gray" : "colour");
  for (std::size_t i = 0; i < splits.size(); ++i) {
    counts += fmt::format("{} {} {}", i == 0 ? ':' : ',', splits.at(i)->size(), split_titles.at(i));
    if (!circles) counts += fmt::format(" ({} balls)", count_balls(*splits.at(i)));
  }
  data.notes.push_back(counts + '.');
  if (!has_every_class(data.test)) {
    data.test = {.shape = shape, .outputs = outputs_of(role)};
    data.notes.emplace_back(
        "There is no test split with every class, so there will be no test figures.");
  }
  return data;
}

}  // namespace brood::ball
