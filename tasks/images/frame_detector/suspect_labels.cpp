#include "tasks/images/frame_detector/suspect_labels.hpp"

#include "common/csv_output.hpp"
#include "datasets/images/drawing.hpp"
#include "tasks/images/frame_detector/matching.hpp"

namespace brood::frames {
namespace {

constexpr double same_object = 0.5;  // An overlap.
constexpr double least_suspicion = 0.35;
constexpr std::size_t most_drawn = 50;
constexpr std::size_t most_on_page = 240;

const char* name_of_fault(SuspectLabels::Fault fault) {
  constexpr std::array names{"missing", "misplaced", "wrong_class", "unconfirmed"};
  return names.at(static_cast<std::size_t>(fault));
}

/// The two are of a similar size, and within one and a half of their sides of each other.
bool may_have_slipped(const Box& label, const Box& found) {
  const double areas = label.width * label.height / (found.width * found.height);
  return areas > 1.0 / 3 && areas < 3 &&
         std::abs(label.x - found.x) < 0.75 * (label.width + found.width) &&
         std::abs(label.y - found.y) < 0.75 * (label.height + found.height);
}

/// Most false finds are small.
double trust_in(const Box& found) {
  return std::pow(std::min(1.0, found.size() / large_box_size), 0.2);
}

/// As a second find on one object is.
bool is_part_of(const Box& first, const Box& second) {
  return std::max(share_within(first, second), share_within(second, first)) > 0.5;
}

}  // namespace

SuspectLabels::SuspectLabels(const datasets::ImageSet& frames,
                             const std::vector<std::vector<Box>>& found,
                             const std::vector<std::string>& classes)
    : frames_(frames), classes_(classes) {
  std::vector<std::vector<double>> scores(
      classes.size());  // For each labelled box. 0 if not found.
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    for (const Box& label : FrameLabels::in(frames[frame].target).boxes) {
      const auto find = std::ranges::find_if(found[frame], [&](const Box& box) {
        return box.label == label.label && overlap(box, label) >= same_object;
      });
      scores.at(label.label).push_back(find == found[frame].end() ? 0 : find->score);
    }
  }
  for (std::vector<double>& of_class : scores) {
    std::ranges::sort(of_class);
    const double good = std::max(0.4, of_class.empty() ? 1 : of_class[of_class.size() * 3 / 4]);
    const auto seen =
        std::ranges::count_if(of_class, [&](double score) { return score > good / 3; });
    good_scores_.push_back(good);
    recalls_.push_back(static_cast<double>(seen) /
                       std::max(1.0, static_cast<double>(of_class.size())));
  }
  for (std::size_t frame = 0; frame < frames.size(); ++frame) add_frame(frame, found[frame]);
  std::erase_if(suspects_, [](const Suspect& one) { return one.suspicion < least_suspicion; });
  std::ranges::stable_sort(suspects_, std::greater(), &Suspect::suspicion);
}

void SuspectLabels::add_frame(std::size_t frame, const std::vector<Box>& found) {
  const FrameLabels labels = FrameLabels::in(frames_[frame].target);
  // How sure the model is of each label, and the strongest suspicion against each.
  std::vector<double> support(labels.boxes.size());
  std::vector<Suspect> against;
  const auto matches = match_boxes(found, labels.boxes, same_object);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (const auto match = matches[i]) support[*match] = sureness_of(found[i]);
  }
  for (std::size_t i = 0; const Box& label : labels.boxes) {
    // A model misses much, so its silence weighs less than its finds do.
    const double doubt = 0.45 * std::pow(recalls_[label.label], 2) * (1 - 3 * support[i++]);
    against.push_back(
        {.frame = frame, .fault = Fault::unconfirmed, .suspicion = doubt, .labelled = label});
  }

  for (std::size_t i = 0; i < found.size(); ++i) {
    const Box& box = found[i];
    const double sureness = sureness_of(box);
    if (matches[i] || sureness < least_suspicion || is_excused(box, labels, same_object)) continue;
    bool is_explained = false;
    Suspect strongest;
    std::size_t blamed = 0;
    for (std::size_t label = 0; label < labels.boxes.size(); ++label) {
      const Box& other = labels.boxes[label];
      const bool is_same_class = other.label == box.label;
      const bool is_rival = is_same_class
                                ? may_have_slipped(other, box) && support[label] < sureness
                                : overlap(box, other) >= same_object;
      is_explained |= is_rival || (is_same_class && is_part_of(box, other));
      // Here the label is unconfirmed too, so this weighs more than a lone find. A box that nearly
      // fits is a matter of taste, though.
      const double weight = is_same_class ? 1.3 * (1 - 1.6 * overlap(box, other)) : 1.6;
      // A model that was trained on a wrong label has partly learned it.
      const double defence = support[label] < sureness ? support[label] / 2 : support[label];
      const double suspicion = trust_in(box) * weight * (sureness - defence);
      if (!is_rival || suspicion <= strongest.suspicion) continue;
      strongest = {frame, is_same_class ? Fault::misplaced : Fault::wrong_class, suspicion, other,
                   box};
      blamed = label;
    }
    if (!is_explained) {
      suspects_.push_back({.frame = frame,
                           .fault = Fault::missing,
                           .suspicion = trust_in(box) * sureness,
                           .found = box});
    } else if (strongest.labelled && strongest.suspicion > against[blamed].suspicion) {
      against[blamed] = strongest;
    }
  }
  suspects_.insert(suspects_.end(), against.begin(), against.end());
}

Json SuspectLabels::to_json() const {
  const auto box_json = [](const std::optional<Box>& box) -> Json {
    if (!box) return nullptr;
    return {{"class", box->label}, {"x", box->x},           {"y", box->y},
            {"width", box->width}, {"height", box->height}, {"score", box->score}};
  };
  Json list = Json::array();
  for (const Suspect& one : std::span(suspects_).first(std::min(most_on_page, suspects_.size()))) {
    list.push_back({{"index", one.frame},
                    {"file", frames_[one.frame].name},
                    {"aspect", 1.0 * frames_.shape.width / frames_.shape.height},
                    {"fault", name_of_fault(one.fault)},
                    {"suspicion", one.suspicion},
                    {"labelled", box_json(one.labelled)},
                    {"found", box_json(one.found)}});
  }
  return list;
}

std::string SuspectLabels::to_csv() const {
  const auto cells = [&](const std::optional<Box>& box) -> std::string {
    if (!box) return ",,,,";
    return fmt::format("{},{:.4f},{:.4f},{:.4f},{:.4f}", csv_text(classes_.at(box->label)), box->x,
                       box->y, box->width, box->height);
  };
  std::string text =
      "rank,file,fault,suspicion,class,x,y,width,height,"
      "found_class,found_x,found_y,found_width,found_height\n";
  for (std::size_t rank = 1; const Suspect& one : suspects_) {
    text +=
        fmt::format("{},{},{},{:.3f},{},{}\n", rank++, csv_path(frames_[one.frame].name),
                    name_of_fault(one.fault), one.suspicion, cells(one.labelled), cells(one.found));
  }
  return text;
}

void SuspectLabels::draw(const images::MistakeVisitor& visit) const {
  for (std::size_t rank = 1; rank <= std::min(most_drawn, suspects_.size()); ++rank) {
    const Suspect& one = suspects_[rank - 1];
    const Image frame = frames_.image(one.frame);
    Image picture = scaled(frame, whole(frame), 2 * frame.width, 2 * frame.height);
    std::vector<datasets::DrawnBox> boxes;
    const auto add = [&](const std::optional<Box>& box, datasets::Colour colour,
                         std::string_view what) {
      if (box)
        boxes.push_back({box->area_in(picture.width, picture.height), colour,
                         fmt::format("{} {}", what, classes_.at(box->label))});
    };
    add(one.found, {255, 70, 70}, "model:");
    add(one.labelled, {255, 200, 0}, "label:");
    datasets::draw_boxes(picture, boxes);
    visit("suspect-labels",
          fmt::format("{:02}-{}", rank, fs::path(frames_[one.frame].name).filename().string()),
          std::move(picture));
  }
}

}  // namespace brood::frames
