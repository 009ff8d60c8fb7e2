#include "tasks/images/frame_detector/scores.hpp"

#include "common/log.hpp"
#include "tasks/images/frame_detector/matching.hpp"
#include "tasks/images/frame_detector/overview.hpp"
#include "tasks/images/frame_detector/review.hpp"
#include "tasks/images/frame_detector/suspect_labels.hpp"
#include "tasks/images/scoring/precision_recall.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/scoring/report_rows.hpp"

namespace brood::frames {
namespace {

using images::PrecisionRecall;
using images::Selection;

/// The first is that of all figures. The quality is the mean over all three: a short training's
/// boxes are loose, and a long one's differ most in how well they fit.
constexpr std::array least_overlaps{0.5, 0.3, 0.7};
/// For a class of which nothing was found.
constexpr double fallback_threshold = 0.3;

struct SizeRange {
  const char* name;
  double low;  // Of a box's size.
  double high;
};
constexpr std::array<SizeRange, 3> size_ranges{{{"small, under 4%", 0, 0.04},
                                                {"medium", 0.04, large_box_size},
                                                {"large, from 12%", large_box_size, 2}}};

struct ScoredFrame {
  /// Whether that find counts as right or as false, and not as neither.
  bool counts(std::size_t find, std::size_t strictness = 0) const {
    return matches.at(strictness)[find] ||
           !is_excused(found[find], labels, least_overlaps.at(strictness));
  }

  FrameLabels labels;
  std::vector<Box> found;
  std::array<std::vector<std::optional<std::size_t>>, least_overlaps.size()> matches = {};
};

class BoxScores : public images::Scores {
 public:
  BoxScores(Classes classes, const datasets::ImageSet& frames, std::span<const float> outputs)
      : classes_(std::move(classes)), images_(frames) {
    for (const datasets::Example& example : frames.examples) {
      ScoredFrame frame{.labels = FrameLabels::in(example.target), .found = take_frame(outputs)};
      for (std::size_t i = 0; i < least_overlaps.size(); ++i)
        frame.matches.at(i) = match_boxes(frame.found, frame.labels.boxes, least_overlaps.at(i));
      frames_.push_back(std::move(frame));
    }
    curves_ = curves_of(images::all_of(frames));
    for (std::size_t label = classes_.thresholds.size(); label < curves_.size(); ++label) {
      const auto best = curves_[label].best();
      classes_.thresholds.push_back(best ? best->threshold : fallback_threshold);
    }
  }

  Json metrics_of(const Selection& examples) const override {
    const std::vector<PrecisionRecall> curves = curves_of(examples);
    Json metrics;
    double sum = 0;
    double present = 0;
    double false_finds = 0;
    for (std::size_t label = 0; label < curves.size(); ++label) {
      false_finds += false_finds_per_frame(curves[label], label, examples).value_or(0);
      if (curves[label].positives() == 0) continue;
      const double precision = curves[label].interpolated_average_precision();
      metrics["ap50_" + classes_.names[label]] = precision;
      sum += precision;
      ++present;
    }
    metrics["map50"] = present > 0 ? Json(sum / present) : Json();
    metrics["false_finds_per_frame"] = false_finds;
    return metrics;
  }

  std::vector<Selection> strata() const override { return {images::all_of(images_)}; }

  std::vector<images::ClassCount> counts() const override {
    std::vector<images::ClassCount> counts;
    counts.reserve(curves_.size());
    for (const PrecisionRecall& curve : curves_) {
      counts.push_back({"boxes of " + classes_.names[counts.size()],
                        static_cast<std::size_t>(curve.positives())});
    }
    return counts;
  }

  std::map<std::string, Selection> shares() const override {
    std::map<std::string, Selection> shares;
    for (std::size_t label = 0; label < curves_.size(); ++label) {
      shares["ap50_" + classes_.names[label]] = {label};
      shares["map50"].push_back(label);
    }
    return shares;
  }

  images::Headline headline() const override { return {"map50", "mAP50"}; }
  std::map<std::string, Selection> recordings() const override { return recordings_of(images_); }

  double quality() const override {
    double sum = 0;
    double weights = 0;
    for (std::size_t strictness = 0; strictness < least_overlaps.size(); ++strictness) {
      const auto curves = curves_of(images::all_of(images_), strictness);
      for (std::size_t label = 0; label < curves.size(); ++label) {
        if (curves[label].positives() == 0) continue;
        sum += classes_.weights[label] * curves[label].interpolated_average_precision();
        weights += classes_.weights[label];
      }
    }
    return weights > 0 ? sum / weights : 0;
  }

  Json thresholds() const override { return {{"thresholds", classes_.thresholds}}; }

  Json review() const override {
    Json classes = Json::array();
    for (std::size_t label = 0; label < curves_.size(); ++label) {
      const auto [ap50, precision, recall] = figures_of(label);
      classes.push_back({{"name", classes_.names[label]},
                         {"threshold", classes_.thresholds[label]},
                         {"ap50", ap50},
                         {"precision", precision},
                         {"recall", recall}});
    }
    return review_of(std::move(classes), judged_frames(), images_);
  }

  void draw_mistakes(const images::MistakeVisitor& visit) const override {
    draw_frames_with_mistakes(judged_frames(), images_, classes_.names, visit);
    suspects().draw(visit);
  }

  Json suspect_labels() const override { return suspects().to_json(); }
  std::string suspect_labels_csv() const override { return suspects().to_csv(); }

  std::string class_table(std::string_view split) const override {
    return frames::class_table(split, class_figures(), judged_frames(), images_.shape);
  }
  std::string weakest_class() const override { return frames::weakest_class(class_figures()); }

  std::string details(const images::NamedScores& splits, const Aims& aims) const override {
    std::vector<const BoxScores*> columns;
    for (const auto& [name, scores] : splits)
      columns.push_back(dynamic_cast<const BoxScores*>(scores));
    std::string text;
    for (std::size_t label = 0; label < curves_.size(); ++label)
      text += class_details(label, columns, aims);
    return text + "\nA box's size is the root of its share of the frame.\n";
  }

 private:
  SuspectLabels suspects() const {
    std::vector<std::vector<Box>> found;
    found.reserve(frames_.size());
    for (const ScoredFrame& frame : frames_) found.push_back(frame.found);
    return {images_, found, classes_.names};
  }

  std::vector<ClassFigure> class_figures() const {
    std::vector<ClassFigure> figures;
    figures.reserve(curves_.size());
    for (const PrecisionRecall& curve : curves_) {
      figures.push_back({classes_.names[figures.size()],
                         curve.positives() > 0
                             ? std::optional(curve.interpolated_average_precision())
                             : std::nullopt});
    }
    return figures;
  }

  /// One for each class.
  std::vector<PrecisionRecall> curves_of(const Selection& examples,
                                         std::size_t strictness = 0) const {
    std::vector<std::vector<images::Call>> calls(classes_.names.size());
    std::vector<std::size_t> positives(calls.size());
    for (const std::size_t example : examples) {
      const ScoredFrame& frame = frames_[example];
      for (const Box& box : frame.labels.boxes) ++positives.at(box.label);
      for (std::size_t i = 0; i < frame.found.size(); ++i) {
        if (!frame.counts(i, strictness)) continue;
        calls.at(frame.found[i].label)
            .push_back({frame.found[i].score, frame.matches.at(strictness)[i].has_value()});
      }
    }
    std::vector<PrecisionRecall> curves;
    curves.reserve(calls.size());
    for (auto& of_class : calls) curves.emplace_back(std::move(of_class), positives[curves.size()]);
    return curves;
  }

  /// A class's AP, precision and recall, which are null if it has no box.
  std::array<Json, 3> figures_of(std::size_t label) const {
    const PrecisionRecall& curve = curves_[label];
    if (curve.positives() == 0) return {};
    const images::OperatingPoint point = curve.at(classes_.thresholds[label]);
    return {curve.interpolated_average_precision(), point.precision, point.recall};
  }

  /// Over the frames whose data labels the class.
  std::optional<double> false_finds_per_frame(const PrecisionRecall& curve, std::size_t label,
                                              const Selection& examples) const {
    const auto frames = std::ranges::count_if(examples, [&](std::size_t example) {
      return !frames_[example].labels.is_open(static_cast<int>(label));
    });
    if (frames == 0) return std::nullopt;
    return curve.at(classes_.thresholds[label]).false_finds / static_cast<double>(frames);
  }

  /// For each labelled box, whether it is found at its class's threshold.
  std::vector<bool> hits_in(const ScoredFrame& frame) const {
    std::vector<bool> hits(frame.labels.boxes.size());
    for (std::size_t i = 0; i < frame.found.size(); ++i) {
      if (const auto match = frame.matches[0][i]) hits[*match] = is_called(frame.found[i]);
    }
    return hits;
  }
  bool is_called(const Box& box) const { return box.score >= classes_.thresholds[box.label]; }

  JudgedFrame judge(const ScoredFrame& frame) const {
    JudgedFrame judged;
    for (std::size_t i = 0; i < frame.found.size(); ++i) {
      const Box& box = frame.found[i];
      if (!is_called(box) || !frame.counts(i)) continue;
      judged.push_back(frame.matches[0][i] ? JudgedBox{box, Verdict::found}
                                           : JudgedBox{box, Verdict::false_find,
                                                       other_class_under(box, frame.labels.boxes,
                                                                         least_overlaps[0])});
    }
    const std::vector<bool> hits = hits_in(frame);
    for (std::size_t i = 0; i < hits.size(); ++i) {
      if (!hits[i]) judged.push_back({frame.labels.boxes[i], Verdict::missed});
    }
    return judged;
  }

  std::vector<JudgedFrame> judged_frames() const {
    std::vector<JudgedFrame> judged;
    judged.reserve(frames_.size());
    for (const ScoredFrame& frame : frames_) judged.push_back(judge(frame));
    return judged;
  }

  std::string recall_in(SizeRange range, std::size_t label) const {
    double found = 0;
    double all = 0;
    for (const ScoredFrame& frame : frames_) {
      const std::vector<bool> hits = hits_in(frame);
      for (std::size_t i = 0; i < hits.size(); ++i) {
        const Box& box = frame.labels.boxes[i];
        const double size = box.size();
        if (std::cmp_not_equal(box.label, label) || size < range.low || size >= range.high)
          continue;
        ++all;
        if (hits[i]) ++found;
      }
    }
    return all == 0 ? "-" : fmt::format("{:.3f} ({} of {})", found / all, found, all);
  }

  std::string class_details(std::size_t label, const std::vector<const BoxScores*>& splits,
                            const Aims& aims) const {
    std::string text =
        fmt::format("\n{}, at a threshold of {:.4g}\n", log::printable(classes_.names[label]),
                    classes_.thresholds[label]);
    const auto add = [&](std::string_view title, const auto& figure_of) {
      text += images::report_row(title, splits, [&](const BoxScores* split) {
        const Json figure = figure_of(*split);
        return figure.is_null() ? "-" : fmt::format("{:.3f}", figure.get<double>());
      });
    };
    for (std::size_t i = 0;
         const char* title : {"  AP at an overlap of 0.5", "  precision", "  recall"}) {
      add(title, [&](const BoxScores& split) { return split.figures_of(label).at(i); });
      ++i;
    }
    add("  false finds per frame", [&](const BoxScores& split) {
      const auto rate =
          split.false_finds_per_frame(split.curves_[label], label, images::all_of(split.images_));
      return rate ? Json(*rate) : Json();
    });
    for (const SizeRange& range : size_ranges) {
      text += images::report_row(
          fmt::format("  recall, {}", range.name), splits,
          [&](const BoxScores* split) { return split->recall_in(range, label); });
    }
    if (aims.recalls.empty() && aims.precisions.empty()) return text;
    std::vector<PrecisionRecall> curves;
    curves.reserve(splits.size());
    for (const BoxScores* split : splits) curves.push_back(split->curves_[label]);
    return text + images::thresholds_table(curves, classes_.thresholds[label], aims);
  }

  Classes classes_;
  const datasets::ImageSet& images_;
  std::vector<ScoredFrame> frames_;
  std::vector<PrecisionRecall> curves_;
};

}  // namespace

void append_frame(std::vector<float>& outputs, const std::vector<Box>& found) {
  outputs.push_back(static_cast<float>(found.size()));
  for (const Box& box : found) append_box(outputs, box);
}

std::vector<Box> take_frame(std::span<const float>& outputs) {
  const auto count = outputs.empty() ? 0 : static_cast<std::size_t>(outputs.front());
  if (outputs.size() <= count * numbers_per_box)
    throw Error("the model's outputs are for other frames than the study's");
  std::vector<Box> found = boxes_in(outputs.subspan(1, count * numbers_per_box));
  outputs = outputs.subspan(1 + count * numbers_per_box);
  return found;
}

std::unique_ptr<images::Scores> score(Classes classes, const datasets::ImageSet& frames,
                                      std::span<const float> outputs) {
  return std::make_unique<BoxScores>(std::move(classes), frames, outputs);
}

}  // namespace brood::frames
