#include "datasets/shards/released_files.hpp"

#include <map>

namespace brood::datasets {
namespace {

constexpr BundleKind released_patches_kind{.name = "patches", .format = 1};

/// The file has two parts, each with its labels and then its pixels: the training split, and the
/// validation or the test split.
ImageSet map_released_digits(std::string_view bytes, Split split) {
  const Json header = released_digits_kind.open(bytes);
  ImageSet set{.shape = shape_from(header.at("shape")), .classes = header.at("classes")};
  const std::array<std::size_t, 2> counts = header.at("counts");
  if (split != Split::train) take_bytes(bytes, counts[0] * (1 + set.shape.size()));
  for (const std::uint8_t label : take_bytes(bytes, counts.at(split == Split::train ? 0 : 1))) {
    set.examples.push_back({.name = fmt::format("{} {}", name_of(split), set.size() + 1),
                            .target = {static_cast<float>(label)},
                            .pixels = take_bytes(bytes, set.shape.size())});
  }
  return set;
}

/// A split has a part with labels, a part with the balls' circles, or both. Each part has its
/// pixels and then its targets.
ImageSet map_released_patches(std::string_view bytes, Split split) {
  const Json header = released_patches_kind.open(bytes);
  ImageSet set{.classes = {"no_ball", "ball"}};
  std::vector<Example> circles;
  for (const Json& part : header.at("splits")) {
    set.shape = shape_from(part.at("shape"));
    const std::size_t outputs = part.at("outputs");
    auto pixels = take_bytes(bytes, part.at("names").size() * set.shape.size());
    for (const Json& name : part["names"]) {
      Example patch{name, take_numbers<float>(bytes, outputs), pixels.first(set.shape.size())};
      pixels = pixels.subspan(set.shape.size());
      if (outputs > 1) patch.target.insert(patch.target.begin(), 1);
      if (part.at("split") == name_of(split))
        (outputs > 1 ? circles : set.examples).push_back(std::move(patch));
    }
  }
  const auto key_for = [](const Example& patch) {
    return std::pair(
        std::string_view(patch.name),
        std::string_view(reinterpret_cast<const char*>(patch.pixels.data()), patch.pixels.size()));
  };
  std::map<std::pair<std::string_view, std::string_view>, const Example*> circle_of;
  for (const Example& ball : circles) circle_of[key_for(ball)] = &ball;
  for (Example& patch : set.examples) {
    if (const auto ball = circle_of.find(key_for(patch)); ball != circle_of.end())
      patch.target = ball->second->target;
  }
  if (set.size() == 0) set.examples = std::move(circles);
  return set;
}

}  // namespace

std::optional<ImageSet> map_released_file(std::string_view bytes, Split split) {
  const std::string_view header = bytes.substr(0, bytes.find('\n'));
  const auto is_of = [&](const BundleKind& kind) {
    return header.find(fmt::format(R"("kind":"{}")", kind.name)) != std::string_view::npos;
  };
  if (is_of(released_digits_kind)) return map_released_digits(bytes, split);
  if (is_of(released_patches_kind)) return map_released_patches(bytes, split);
  return std::nullopt;
}

}  // namespace brood::datasets
