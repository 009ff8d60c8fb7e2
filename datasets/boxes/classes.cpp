#include "datasets/boxes/classes.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "datasets/tables/table.hpp"
#include "datasets/unicode.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t classes_named = 20;

std::vector<std::string> classes_with_boxes(LabelledFrames& data) {
  std::vector<bool> has_box(data.classes.size());
  for (const Frame& frame : data.frames) {
    for (const Box& box : frame.boxes) has_box[box.label] = true;
  }
  std::vector<std::string> used;
  std::vector<std::string> unused;
  for (std::size_t label = 0; label < has_box.size(); ++label)
    (has_box[label] ? used : unused).push_back(data.classes[label]);
  if (!unused.empty()) {
    data.remarks.notes.push_back(
        fmt::format("No box is of the class {}.", first_few(unused, classes_named)));
  }
  return used;
}

}  // namespace

ClassList::ClassList(const std::vector<std::string>& declared) {
  for (const std::string& name : declared) label_of(name);
}

int ClassList::label_of(const std::string& name) {
  const auto [entry, is_new] = labels_.try_emplace(composed(name), static_cast<int>(names_.size()));
  if (is_new) names_.push_back(name);
  return entry->second;
}

std::optional<int> class_number(const std::string& word) {
  const auto number = number_in(word);
  if (!number || *number < 0 || *number > 1e6 || *number != std::floor(*number))
    return std::nullopt;
  return static_cast<int>(*number);
}

std::optional<std::string> LabelledFrames::class_meant_by(const std::string& word) const {
  if (std::ranges::count(classes, word) > 0) return word;
  const auto named = std::ranges::find(classes, plain_name(word), plain_name);
  if (named != classes.end()) return *named;
  const auto number = class_number(boost::trim_copy(word));
  for (const auto& [own_number, name] : classes_by_number) {
    if (own_number == number || plain_name(name) == plain_name(word)) return name;
  }
  return std::nullopt;
}

void keep_classes(LabelledFrames& data, const std::vector<std::string>& wanted,
                  const fs::path& path) {
  ClassList kept(wanted.empty() ? classes_with_boxes(data) : std::vector<std::string>());
  for (const std::string& word : wanted) {
    const auto name = data.class_meant_by(word);
    if (!name) {
      throw Misuse("{} has no class {}; it has {}", path.string(), word,
                   first_few(data.classes, classes_named));
    }
    kept.label_of(*name);
  }
  // Classes that are not kept get the labels after those that are.
  const std::vector<std::string> all = std::exchange(data.classes, kept.names());
  for (Frame& frame : data.frames) {
    for (std::vector<Box>* boxes : {&frame.boxes, &frame.ignored}) {
      for (Box& box : *boxes) box.label = kept.label_of(all[box.label]);
      std::erase_if(*boxes, [&](const Box& box) { return box.label >= std::ssize(data.classes); });
    }
  }
}

}  // namespace brood::datasets
