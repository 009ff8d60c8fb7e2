#include "datasets/boxes/annotations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace brood::datasets {
namespace {

/// Without their signs.
std::pair<double, double> sine_and_cosine(double degrees) {
  return {std::abs(std::sin(degrees * std::numbers::pi / 180)),
          std::abs(std::cos(degrees * std::numbers::pi / 180))};
}

/// About its centre.
Area resized(const Area& area, double width, double height) {
  return {.left = area.left + (area.width - width) / 2,
          .top = area.top + (area.height - height) / 2,
          .width = width,
          .height = height};
}

}  // namespace

std::vector<std::string> Source::candidates(const std::set<std::string>& extensions) const {
  std::vector<std::string> found = named_file ? std::vector{*named_file} : files;
  std::erase_if(found,
                [&](const std::string& file) { return !extensions.contains(extension_of(file)); });
  return found;
}

std::string Source::read_start(const std::string& file) const {
  refuse_special_file(folder / file);
  const Descriptor opened = open_to_read(folder / file);
  if (!opened) throw Error("cannot read {}: {}", path_of(file), last_system_error());
  return read_piece(opened);
}

std::string checked_class_name(const std::string& name, const std::string& place,
                               Remarks& remarks) {
  if (!name.empty()) return name;
  remarks.warnings.push_back({place, "its class has no name, and is called unnamed"});
  return "unnamed";
}

std::vector<std::string> classes_in(const std::vector<AnnotatedImage>& images) {
  std::set<std::string> names;
  for (const AnnotatedImage& image : images) {
    for (const AnnotatedBox& box : image.boxes) names.insert(box.class_name);
  }
  return {names.begin(), names.end()};
}

Area around_turned(const Area& area, double degrees) {
  const auto [sine, cosine] = sine_and_cosine(degrees);
  return resized(area, area.width * cosine + area.height * sine,
                 area.width * sine + area.height * cosine);
}

Area around_turned_ellipse(const Area& area, double degrees) {
  const auto [sine, cosine] = sine_and_cosine(degrees);
  return resized(area, std::hypot(area.width * cosine, area.height * sine),
                 std::hypot(area.width * sine, area.height * cosine));
}

Area around_points(const std::vector<double>& coordinates) {
  if (coordinates.size() < 2) return {};
  std::array<std::vector<double>, 2> axes;
  for (std::size_t i = 0; i < coordinates.size(); ++i) axes.at(i % 2).push_back(coordinates[i]);
  const auto [left, right] = std::ranges::minmax(axes[0]);
  const auto [top, bottom] = std::ranges::minmax(axes[1]);
  return {.left = left, .top = top, .width = right - left, .height = bottom - top};
}

}  // namespace brood::datasets
