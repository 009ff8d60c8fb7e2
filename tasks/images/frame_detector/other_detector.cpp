#include "tasks/images/frame_detector/other_detector.hpp"

#include <set>

#include "common/log.hpp"
#include "datasets/images/one_range.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/frame_detector/loading.hpp"

namespace brood::frames {

std::map<int, std::string> in_order(const std::vector<std::string>& classes) {
  std::map<int, std::string> numbered;
  for (int number = 0; const std::string& name : classes) numbered[number++] = name;
  return numbered;
}

std::vector<std::vector<Box>> in_classes(const datasets::FoundBoxes& found,
                                         const std::vector<std::string>& classes,
                                         const fs::path& path) {
  std::vector<std::vector<Box>> frames;
  std::set<std::string> others;
  bool has_any = false;
  for (const std::vector<datasets::FoundBox>& of_frame : found) {
    std::vector<Box>& boxes = frames.emplace_back();
    for (const auto& [name, score, area] : of_frame) {
      const auto label = images::class_named(classes, name);
      if (!label) {
        others.insert(name);
        continue;
      }
      has_any = true;
      boxes.push_back({*label, static_cast<float>(area.left + area.width / 2),
                       static_cast<float>(area.top + area.height / 2),
                       static_cast<float>(area.width), static_cast<float>(area.height),
                       static_cast<float>(score)});
    }
    std::ranges::stable_sort(boxes, std::greater(), &Box::score);
  }
  if (others.empty()) return frames;
  const std::string names = datasets::first_few({others.begin(), others.end()}, 5);
  if (!has_any) {
    throw Error("{} has boxes of {}, but the data's classes are {}", path.string(), names,
                datasets::first_few(classes, 10));
  }
  log::warn("the data has no labels of {}, so those boxes of {} are left out", names,
            path.string());
  return frames;
}

images::ModelOnData detector_on_data(const RunnableModel& model, const EvaluateRequest& request) {
  if (model.stored_boxes.empty()) return images::on_data(make_head, model, request);
  datasets::LabelledFrames data = read_for_scoring(request);
  const ValueRange range = datasets::choose_range(data);
  const images::ChosenSplit split(request, data.has_own_splits);
  const auto others = std::ranges::stable_partition(
      data.frames, [&](const datasets::Frame& one) { return split.has(one.split); });
  const std::size_t count = data.frames.size() - others.size();
  if (data.classes.empty()) throw Error("{} has no box to find", request.data.string());

  std::map<std::string, std::vector<Box>> by_name;
  if (count > 0) {
    const auto numbered =
        data.classes_by_number.empty() ? in_order(data.classes) : data.classes_by_number;
    auto found =
        in_classes(datasets::read_found_boxes(model.stored_boxes, data.frames, count, numbered),
                   data.classes, model.stored_boxes);
    for (std::size_t i = 0; i < count; ++i) by_name[data.frames[i].name] = std::move(found[i]);
  }
  Json description{{"classes", data.classes}};
  if (request.threshold) description["threshold"] = *request.threshold;
  return {.name = model.name,
          .description = description,
          .trained_on = {},
          .split = packed_for_scoring(data, request, shape_for_pictures(data), range, data.classes),
          .score = [by_name = std::move(by_name),
                    classes = classes_in(description)](const datasets::ImageSet& frames) {
            std::vector<float> outputs;
            for (const datasets::Example& frame : frames.examples)
              append_frame(outputs, by_name.at(frame.name));
            return score(classes, frames, outputs);
          }};
}

}  // namespace brood::frames
