// `brood evaluate` and `brood compare`.
#include <algorithm>
#include <unordered_set>

#include "common/log.hpp"
#include "common/own_files.hpp"
#include "tasks/images/scoring/commands.hpp"
#include "tasks/images/scoring/comparison.hpp"
#include "tasks/images/scoring/intervals.hpp"
#include "tasks/images/scoring/picture_names.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::images {
namespace {

/// Leaves out the images that the model was trained on, unless a split is named. Gives their
/// number.
std::size_t set_training_images_aside(ModelOnData& model, const EvaluateRequest& request) {
  auto& [split, images] = model.split;
  if (images.size() == 0) {
    throw Error("{} has nothing to score in its {} split; pass another --split",
                request.data.string(), split);
  }
  if (request.split == Split::train) return 0;
  if (!model.trained_on.is_complete()) {
    log::warn("{} has no full record of its training images, so they may be among those scored",
              model.name);
  }
  const auto is_known = [&](const datasets::Example& example) {
    return model.trained_on.has(example);
  };
  const std::size_t all = images.size();
  const std::size_t known = std::ranges::count_if(images.examples, is_known);
  if (known == 0) return 0;
  if (request.split || request.all) {
    log::warn("{} of these {} images were trained on, and flatter the figures of {}", known, all,
              model.name);
    return 0;
  }
  if (known == all) {
    throw Error("{} was trained on all {} images to score in {}; pass --split to score them anyway",
                model.name, all, request.data.string());
  }
  log::info("{} of {} images were trained on, and are left out; --split scores them too", known,
            all);
  return std::erase_if(images.examples, is_known);
}

/// Gives how many images it has left out.
std::size_t keep_those_among(ImageSet& images, const ImageSet& others) {
  std::unordered_set<std::string> names;
  for (const datasets::Example& example : others.examples) names.insert(example.name);
  return std::erase_if(images.examples,
                       [&](const datasets::Example& one) { return !names.contains(one.name); });
}

Json figures_json(const Scores& scores, const NamedSplit& split, std::size_t left_out) {
  Json json = scores.metrics();
  for (const auto& [name, interval] : intervals_of(scores))
    json["intervals"][name] = {interval.low, interval.high};
  json.update({{"split", split.name}, {"images", split.images.size()}, {"left_out", left_out}});
  if (const std::string few = handfuls_in(scores); !few.empty()) json["few_examples"] = few;
  for (const auto& [name, examples] : scores.recordings())
    (json["recordings"][name] = scores.metrics_of(examples))["images"] = examples.size();
  return json;
}

std::string recordings_table(const Json& recordings, const Headline& headline) {
  if (recordings.size() < 2) return "";
  std::string text = fmt::format("\n{:<44}{:>8}{:>10}\n", "recording", "images", headline.title);
  for (const auto& [name, figures] : recordings.items()) {
    const auto figure = number_among(figures, headline.metric);
    text += fmt::format("{:<44}{:>8}{:>10}\n", log::one_line(name), to_text(figures["images"]),
                        figure ? fmt::format("{:.3f}", *figure) : "-");
  }
  return text;
}

void write_mistakes(const Scores& scores, const fs::path& folder) {
  const std::string suspects = scores.suspect_labels_csv();
  const fs::path list = folder / "suspect-labels.csv";
  if (!suspects.empty()) {
    const auto is_own = [](const std::string& start) {
      return start.starts_with("rank,file,fault,");
    };
    require_may_replace(list, is_own, "list", "name another folder");
  }
  PictureNames pictures(folder);
  scores.draw_mistakes([&](const std::string& what, const std::string& name, const Image& picture) {
    write_picture(pictures.next(what, name), picture);
  });
  log::info("wrote {} pictures of mistakes to {}", pictures.count(), folder.string());
  if (suspects.empty()) return;
  write_file(list, suspects);
  log::info("{} ranks the labels that are most likely wrong", list.string());
}

}  // namespace

Findings evaluate_model(ModelOnData model, const EvaluateRequest& request) {
  const std::size_t left_out = set_training_images_aside(model, request);
  const auto scores = model.score(model.split.images);
  Findings findings{.json = figures_json(*scores, model.split, left_out),
                    .text = scores->class_table(model.split.name) +
                            scores_report({{model.split.name, scores.get()}}, {})};
  if (!request.threshold) findings.text += caution_on_thresholds(model.description);
  findings.text += recordings_table(findings.json.value("recordings", Json()), scores->headline());
  const Json thresholds = scores->thresholds();
  const auto is_known = [&](const auto& item) { return model.description.contains(item.key()); };
  if (!request.threshold && !std::ranges::all_of(thresholds.items(), is_known)) {
    log::warn("{} holds no threshold, so the best for this data is used; --threshold sets one",
              model.name);
  }
  if (!request.mistakes.empty()) write_mistakes(*scores, request.mistakes);
  return findings;
}

Findings compare_models(ModelOnData first, ModelOnData second, const EvaluateRequest& request) {
  std::size_t left_out = set_training_images_aside(first, request);
  set_training_images_aside(second, request);
  left_out += keep_those_among(first.split.images, second.split.images);
  keep_those_among(second.split.images, first.split.images);
  if (first.split.images.size() == 0)
    throw Error("{} has no image that is new to both models", request.data.string());
  const auto before = first.score(first.split.images);
  const auto after = second.score(second.split.images);
  if (before->headline().metric != after->headline().metric)
    throw Misuse("{} and {} do different jobs, so they cannot be compared", first.name,
                 second.name);
  const auto comparison = Comparison::of(*before, *after, all_of(first.split.images));
  if (!comparison) {
    throw Error("{} has nothing to find in the images that are compared; pass another --split",
                request.data.string());
  }
  Json json = comparison->to_json(first.name, second.name);
  json["first"] = figures_json(*before, first.split, left_out);
  json["second"] = figures_json(*after, second.split, left_out);
  return {.json = std::move(json),
          .text = fmt::format("{}\n\nfirst:  {}\nsecond: {}\n\n{}",
                              comparison->verdict(first.name, second.name), first.name, second.name,
                              comparison->table())};
}

}  // namespace brood::images
