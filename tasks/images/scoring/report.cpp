#include "tasks/images/scoring/report.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "datasets/images/drawing.hpp"
#include "tasks/contract/outcome.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/images/calibration.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/comparison.hpp"
#include "tasks/images/scoring/intervals.hpp"
#include "tasks/images/scoring/report_rows.hpp"

namespace brood::images {
namespace {

constexpr int drawing_side = 192;

std::string describe_range(ValueRange range) {
  if (range.is_full()) return "";
  return fmt::format(
      "\n        of 16-bit values, first scale {} to 0 and {} to 255, and clip the rest", range.low,
      range.high);
}

/// Further lines on the input. Empty for a network that reads all of it.
std::string describe_band(const nn::Network& network) {
  if (!network.layers().front().has_band()) return "";
  const auto [top, height] = network.band();
  return fmt::format(
      "\n        it reads only the rows {} to {}, as its data has next to no box in the others",
      top, top + height - 1);
}

std::string describe_interface(const Head& head, const Finalist& finalist, const ImageSet& images) {
  const Shape input = finalist.model ? finalist.model->network.input() : images.shape;
  const Json& metrics = finalist.metrics;
  std::string preparation = describe_range(images.range);
  if (head.takes_any_size()) {
    preparation += fmt::format(
        "\n        scale the whole frame to {}x{} with averaging; it needs no normalising",
        input.width, input.height);
  }
  if (finalist.model) preparation += describe_band(finalist.model->network);
  std::string text = fmt::format(
      "input:  [batch, {}, {}, {}] floats, raw 0..255 {}, row by row{}\n"
      "output: {}\ncost:   {} MACs",
      input.height, input.width, input.channels, input.channels == 1 ? "gray" : "RGB",
      preparation.empty() ? "; it needs no normalising" : preparation, head.describe_output(input),
      to_text(metrics.value("macs", Json("unknown"))));
  if (metrics.contains("weights")) text += fmt::format(", {} weights", to_text(metrics["weights"]));
  if (const auto latency = number_among(metrics, "latency_ms"))
    text += fmt::format(", {:.3g} ms", *latency);
  return text + '\n';
}

/// A test figure that is so much worse than on validation has a cause that the user should know.
bool is_far_worse(double test, double validation, const Headline& headline) {
  return headline.is_share ? test < validation - 0.1 : test > 1.5 * validation;
}

std::string describe_headline(const Scores& on_validation, const Scores* on_test) {
  const Headline headline = on_validation.headline();
  const auto validation = number_among(on_validation.metrics(), headline.metric);
  const auto test =
      on_test != nullptr ? number_among(on_test->metrics(), headline.metric) : std::nullopt;
  if (!validation) return "";
  if (!test) {
    return fmt::format(
        "Its {} is {:.3f} on the validation split. That split chose the model, so it flatters.\n",
        headline.title, *validation);
  }
  std::string text = fmt::format(
      "Its {} is {:.3f} on the test split, and {:.3f} on the validation split, which chose it.\n",
      headline.title, *test, *validation);
  if (is_far_worse(*test, *validation, headline)) {
    text +=
        "The test figure is far worse. Those images probably show a place or a light that the "
        "others\n"
        "lack, and a new place may do the same.\n";
  }
  return text;
}

}  // namespace

std::string scores_report(const NamedScores& splits, const Aims& aims) {
  std::string text = report_row("with 95% intervals", splits, [](const auto& split) {
    std::size_t count = 0;
    for (const Selection& stratum : split.second->strata()) count += stratum.size();
    return fmt::format("{} ({})", split.first, count);
  });
  std::vector<Intervals> columns;
  columns.reserve(splits.size());
  for (const auto& [name, scores] : splits) columns.push_back(intervals_of(*scores));
  std::set<std::string> names;
  for (const auto& [split, scores] : splits) {
    const Json metrics = scores->metrics();
    for (const auto& metric : metrics.items()) names.insert(metric.key());
    for (const auto& [name, classes] : scores->shares()) names.insert(name);
  }
  for (const std::string& name : names) {
    if (name == "threshold") continue;
    const auto cell = [&](const Intervals& intervals) -> std::string {
      if (!intervals.contains(name)) return "-";
      const auto [value, low, high] = intervals.at(name);
      return fmt::format("{:.3f} ({:.3f} to {:.3f})", value, low, high);
    };
    text += report_row(boost::replace_all_copy(name, "_", " "), columns, cell);
  }
  for (const auto& [split, scores] : splits) {
    if (const std::string few = handfuls_in(*scores); !few.empty())
      text += fmt::format("The figures of {} are rough, as they rest on only {}.\n", split, few);
  }
  return text + splits.front().second->details(splits, aims);
}

std::string caution_on_thresholds(const Json& description) {
  if (!description.contains("few_examples")) return "";
  return fmt::format("A threshold that was chosen on only {} is rough.\n",
                     description["few_examples"].get<std::string>());
}

Json thresholds_of(const Scores& scores) {
  Json keys = scores.thresholds();
  if (const std::string few = handfuls_in(scores); !few.empty() && !keys.empty())
    keys["few_examples"] = few;
  return keys;
}

ImageSet ImageReporter::test_split(const Finalist& finalist) const {
  if (!data_.test) return {};
  return kind_.map_split(finalist.settings, *data_.test, data_.shards, Split::test);
}

std::string ImageReporter::run_test(const Finalist& finalist) const {
  const ImageSet test = test_split(finalist);
  if (test.size() == 0) return "";
  const auto head = kind_.head(kind_.describe(finalist.settings, test.classes));
  return pack_outputs(head->run(runnable(finalist.model), test));
}

std::string ImageReporter::run_test_with(const Run& model, const Finalist& finalist) const {
  const ImageSet test = test_split(finalist);
  if (test.size() == 0) return "";
  std::vector<float> pixels;
  pixels.reserve(test.size() * test.shape.size());
  for (const datasets::Example& example : test.examples)
    pixels.insert(pixels.end(), example.pixels.begin(), example.pixels.end());
  return pack_outputs(model(pixels, test.size()));
}

std::unique_ptr<ImageReporter::ScoredFinalist> ImageReporter::scored(
    const Finalist& finalist) const {
  auto all = std::make_unique<ScoredFinalist>();
  all->validation =
      kind_.map_split(finalist.settings, data_.training, data_.shards, Split::validation);
  Json description = kind_.describe(finalist.settings, all->validation.classes);
  all->on_validation =
      kind_.head(description)->score(all->validation, unpack_outputs(finalist.validation_outputs));
  description.update(all->on_validation->thresholds());
  all->head = kind_.head(description);
  if (!finalist.test_outputs.empty()) {
    all->test = test_split(finalist);
    all->on_test = all->head->score(all->test, unpack_outputs(finalist.test_outputs));
  }
  return all;
}

Finalist ImageReporter::in_int8(Finalist finalist) const {
  const auto split = [&](Split which) {
    return kind_.map_split(finalist.settings, data_.training, data_.shards, which);
  };
  const auto model = std::make_shared<nn::Model>(calibrated(*finalist.model, split(Split::train)));
  const ImageSet validation = split(Split::validation);
  const auto head = kind_.head(kind_.describe(finalist.settings, validation.classes));
  const std::vector<float> outputs = head->run(runnable(model), validation);
  const auto scores = head->score(validation, outputs);
  model->description.update(thresholds_of(*scores));
  finalist.metrics.update(scores->metrics());
  finalist.model = model;
  finalist.validation_outputs = pack_outputs(outputs);
  finalist.test_outputs.clear();
  return finalist;
}

std::string ImageReporter::compare_precisions(const Finalist& floats, const Finalist& int8) const {
  const auto before = scored(floats);
  const auto after = scored(int8);
  std::vector<std::tuple<std::string, Json, Json>> splits{
      {"validation", before->on_validation->metrics(), after->on_validation->metrics()}};
  if (before->on_test && after->on_test)
    splits.emplace_back("test", before->on_test->metrics(), after->on_test->metrics());
  std::string text = "\nThe figures and thresholds above are those of int8.\n" +
                     report_row("from floats to int8", splits,
                                [](const auto& split) { return std::get<0>(split); });
  for (const auto& metric : std::get<1>(splits.front()).items()) {
    const auto change = [&](const auto& split) -> std::string {
      const auto from = number_among(std::get<1>(split), metric.key());
      const auto to = number_among(std::get<2>(split), metric.key());
      return from && to ? fmt::format("{:.3f} to {:.3f}", *from, *to) : "-";
    };
    text += report_row(boost::replace_all_copy(metric.key(), "_", " "), splits, change);
  }
  return text;
}

Json ImageReporter::test_metrics(const Finalist& finalist) const {
  const auto all = scored(finalist);
  return all->on_test ? all->on_test->metrics() : Json();
}

Overview ImageReporter::overview(const Finalist& finalist) const {
  const auto all = scored(finalist);
  Overview overview{.class_table = all->on_test ? all->on_test->class_table("test")
                                                : all->on_validation->class_table("validation"),
                    .headline = describe_headline(*all->on_validation, all->on_test.get())};
  if (const std::string weakest = all->on_validation->weakest_class(); !weakest.empty())
    overview.advice += fmt::format("  More labels of {} on the validation split.\n", weakest);
  if (const std::string few = handfuls_in(*all->on_validation); !few.empty())
    overview.advice += fmt::format("  More labels, as the validation split has only {}.\n", few);
  return overview;
}

Json ImageReporter::beside(const nn::Model& earlier, const Finalist& finalist) const {
  const auto all = scored(finalist);
  const ImageSet& images = all->on_test ? all->test : all->validation;
  const Json own = kind_.describe(finalist.settings, images.classes);
  const auto differs_in = [&](const char* key) {
    return own.value(key, Json()) != earlier.description.value(key, Json());
  };
  const bool fits_size = all->head->takes_any_size() || earlier.network.input() == images.shape;
  if (differs_in("role") || !fits_size) return nullptr;
  const auto trained_on = TrainingRecord::in(earlier.description);
  Selection unseen = all_of(images);
  std::erase_if(unseen, [&](std::size_t i) { return trained_on.has(images[i]); });
  if (unseen.empty()) return nullptr;

  const auto earlier_head = kind_.head(earlier.description);
  const auto outputs = earlier_head->run(runnable(std::make_shared<nn::Model>(earlier)), images);
  std::unique_ptr<Scores> before;
  if (!own.contains("classes") || !differs_in("classes")) {
    before = earlier_head->score(images, outputs);
  } else if (const auto in_own_classes = all->head->relabelled(
                 outputs, labels_among(images.classes, earlier.description.at("classes")))) {
    before = all->head->score(images, *in_own_classes);
  } else {
    return nullptr;
  }
  const auto comparison =
      Comparison::of(*before, all->on_test ? *all->on_test : *all->on_validation, unseen);
  if (!comparison) return nullptr;
  Json json = comparison->to_json("the old one", "the new one");
  json["split"] = all->on_test ? "test" : "validation";
  return json;
}

std::string ImageReporter::report(const Finalist& finalist, const Aims& aims) const {
  const auto all = scored(finalist);
  NamedScores splits{{"validation", all->on_validation.get()}};
  if (all->on_test) splits.emplace_back("test", all->on_test.get());
  return describe_interface(*all->head, finalist, all->validation) + '\n' +
         scores_report(splits, aims) + caution_on_thresholds(thresholds_of(*all->on_validation));
}

std::string legend_of(const ImageKind& kind, const Json& settings, const nn::Model& model) {
  const auto classes = model.description.value("classes", std::vector<std::string>());
  const Shape input = model.network.input();
  return fmt::format("input:  one image of {}x{} pixels in {}, so the batch is 1{}\noutput: {}\n",
                     input.width, input.height, input.channels == 1 ? "gray" : "RGB",
                     describe_range(range_in(model.description)) + describe_band(model.network),
                     kind.head(kind.describe(settings, classes))->describe_output(input));
}

Json first_by(Json::array_t examples, const std::string& key, bool highest_first,
              const std::string& list_name) {
  std::ranges::stable_sort(examples, {}, [&](const Json& example) {
    return example[key].get<double>() * (highest_first ? -1 : 1);
  });
  return {{"total", examples.size()}, {list_name, examples}};
}

Image enlarged(const Image& image) {
  const int zoom = std::max(1, (drawing_side - 1) / std::max(image.width, image.height) + 1);
  return with_channels(scaled(image, whole(image), zoom * image.width, zoom * image.height), 3);
}

Image captioned(const Image& image, std::string_view text) {
  Image picture = enlarged(image);
  datasets::draw_text(picture, 0, 0, text, datasets::class_colour(0));
  return picture;
}

}  // namespace brood::images
