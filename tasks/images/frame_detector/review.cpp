#include "tasks/images/frame_detector/review.hpp"

#include "datasets/images/drawing.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::frames {
namespace {

constexpr std::size_t frames_sampled = 3;

const char* name_of_verdict(Verdict verdict) {
  constexpr std::array names{"found", "missed", "false"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::ptrdiff_t mistakes_in(const JudgedFrame& judged) {
  return std::ssize(judged) - std::ranges::count(judged, Verdict::found, &JudgedBox::verdict);
}

Json frame_to_json(std::size_t index, const JudgedFrame& judged, const datasets::ImageSet& frames) {
  Json boxes = Json::array();
  for (const auto& [box, verdict, lies_on] : judged) {
    boxes.push_back({{"class", box.label},
                     {"verdict", name_of_verdict(verdict)},
                     {"x", box.x},
                     {"y", box.y},
                     {"width", box.width},
                     {"height", box.height}});
    if (verdict != Verdict::missed) boxes.back()["score"] = box.score;
    if (lies_on) boxes.back()["lies_on"] = *lies_on;
  }
  return {{"index", index},
          {"file", frames[index].name},
          {"aspect", 1.0 * frames.shape.width / frames.shape.height},
          {"mistakes", mistakes_in(judged)},
          {"boxes", boxes}};
}

/// At even steps through the frames that have a labelled box, so every model is shown on the same.
Json sample_of(const std::vector<JudgedFrame>& judged, const datasets::ImageSet& frames) {
  const auto is_labelled = [](const JudgedBox& box) { return box.verdict != Verdict::false_find; };
  std::vector<std::size_t> labelled;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    if (std::ranges::any_of(judged[i], is_labelled)) labelled.push_back(i);
  }
  Json sample = Json::array();
  const std::size_t count = std::min(frames_sampled, labelled.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = labelled[(2 * i + 1) * labelled.size() / (2 * count)];
    sample.push_back(frame_to_json(index, judged[index], frames));
  }
  return sample;
}

}  // namespace

Json review_of(Json classes, const std::vector<JudgedFrame>& judged,
               const datasets::ImageSet& frames) {
  for (Json& one : classes) one.update({{"found", 0}, {"missed", 0}, {"false", 0}});
  std::map<std::pair<int, int>, int> confused;
  Json::array_t pictures;
  for (std::size_t i = 0; i < judged.size(); ++i) {
    for (const auto& [box, verdict, lies_on] : judged[i]) {
      Json& count = classes.at(box.label).at(name_of_verdict(verdict));
      count = count.get<int>() + 1;
      if (lies_on) ++confused[{*lies_on, box.label}];
    }
    if (mistakes_in(judged[i]) > 0) pictures.push_back(frame_to_json(i, judged[i], frames));
  }
  Json confusions = Json::array();
  for (const auto& [pair, count] : confused)
    confusions.push_back({{"truth", pair.first}, {"guess", pair.second}, {"count", count}});
  return {{"kind", "boxes"},
          {"classes", classes},
          {"confusions", confusions},
          {"sample", sample_of(judged, frames)},
          {"frames", images::first_by(pictures, "mistakes", true, "pictures")}};
}

void draw_frames_with_mistakes(const std::vector<JudgedFrame>& judged,
                               const datasets::ImageSet& frames,
                               const std::vector<std::string>& classes,
                               const images::MistakeVisitor& visit) {
  constexpr std::array<datasets::Colour, 3> colours{{{60, 220, 60}, {255, 200, 0}, {255, 70, 70}}};
  for (std::size_t i = 0; i < judged.size(); ++i) {
    if (mistakes_in(judged[i]) == 0) continue;
    const Image frame = frames.image(i);
    Image picture = scaled(frame, whole(frame), 2 * frame.width, 2 * frame.height);
    std::vector<datasets::DrawnBox> boxes;
    for (const auto& [box, verdict, lies_on] : judged[i]) {
      // The mistakes come first, so that they get their captions where room is short.
      boxes.insert(verdict == Verdict::found ? boxes.end() : boxes.begin(),
                   {box.area_in(picture.width, picture.height),
                    colours.at(static_cast<std::size_t>(verdict)),
                    fmt::format("{} {}", name_of_verdict(verdict), classes.at(box.label))});
    }
    datasets::draw_boxes(picture, boxes);
    visit("", frames[i].name, std::move(picture));
  }
}

}  // namespace brood::frames
