#include "tasks/images/scoring/commands.hpp"

#include <algorithm>
#include <cctype>
#include <ostream>
#include <set>

#include "common/csv_output.hpp"
#include "common/log.hpp"
#include "datasets/images/drawn_files.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/intervals.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::images {
namespace {

/// Names from users' data become file names, so all that could lead elsewhere is replaced.
std::string as_file_name(std::string name) {
  const auto is_unsafe = [](unsigned char letter) {
    return letter < 128 && std::isalnum(letter) == 0 && letter != '-';
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  constexpr std::size_t longest = 200;
  return name.substr(name.size() - std::min(name.size(), longest));
}

/// Names PNG files after their images, and never two alike.
class PictureNames {
 public:
  explicit PictureNames(fs::path folder) : folder_(std::move(folder)) {}

  fs::path next(const std::string& subfolder, const fs::path& name) {
    const fs::path folder = folder_ / as_file_name(subfolder);
    const std::string stem = as_file_name(fs::path(name).replace_extension());
    fs::path file = folder / (stem + ".png");
    for (int copy = 2; !given_.insert(file).second; ++copy)
      file = folder / fmt::format("{}-{}.png", stem, copy);
    return file;
  }

  std::size_t count() const { return given_.size(); }

 private:
  fs::path folder_;
  std::set<fs::path> given_;
};

void write_picture(const fs::path& file, const Image& picture) {
  fs::create_directories(file.parent_path());
  datasets::write_drawing(file, picture);
}

struct ImageFile {
  fs::path path;
  fs::path name;  // Below the folder that was named.
  fs::path drawing = {};
};

std::vector<ImageFile> images_in(const std::vector<fs::path>& paths) {
  std::vector<ImageFile> all;
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    if (!fs::is_directory(path)) {
      all.push_back({path, path.filename()});
      continue;
    }
    const std::vector<std::string> images = find_images(path);
    if (images.empty()) throw Error("{} holds no image file", path.string());
    for (const std::string& image : images) all.push_back({path / image, image});
  }
  return all;
}

/// Throws unless the model gives what its description says.
std::unique_ptr<Head> head_of(HeadMaker make_head, const RunnableModel& model,
                              std::optional<double> threshold) {
  input_shape(model);
  Json description = model.description;
  description["outputs"] = model.outputs.at(0).empty() ? 0 : model.outputs[0].back();
  if (threshold) description["threshold"] = *threshold;
  std::unique_ptr<Head> head;
  try {
    head = make_head(description);
    range_in(description);
    TrainingRecord::in(description);
  } catch (const Json::exception& error) {
    throw Error("the description in {} is damaged: {}", model.name, error.what());
  }
  const Decoding decoding = head->outputs().decoding;
  if (threshold && decoding != Decoding::sigmoid && decoding != Decoding::boxes)
    throw Misuse("--threshold does not apply to {}, which finds nothing by a score", model.name);
  if (description["outputs"] != head->outputs().count) {
    throw Error("{} gives {} numbers, where such a model of brood's gives {}", model.name,
                to_text(description["outputs"]), head->outputs().count);
  }
  return head;
}

/// Leaves out the images that the model was trained on, unless a split is named. Gives their
/// number.
std::size_t set_training_images_aside(ImageSet& images, const RunnableModel& model,
                                      const EvaluateRequest& request) {
  if (request.split == Split::train) return 0;
  const auto record = TrainingRecord::in(model.description);
  if (!record.is_complete()) {
    log::warn("{} has no full record of its training images, so they may be among those scored",
              model.name);
  }
  const auto is_known = [&](const datasets::Example& example) { return record.has(example); };
  const std::size_t all = images.size();
  const std::size_t known = std::ranges::count_if(images.examples, is_known);
  if (known == 0) return 0;
  if (request.split || request.all) {
    log::warn("{} of these {} images were trained on, and flatter the figures", known, all);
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

}  // namespace

void predict_files(HeadMaker make_head, const RunnableModel& model, const PredictRequest& request,
                   std::ostream& out) {
  const auto head = head_of(make_head, model, request.threshold);
  const Shape input = input_shape(model);
  const ValueRange range = range_in(model.description);
  std::vector<ImageFile> files = images_in(request.paths);
  for (const fs::path& path : request.paths) {
    const fs::path folder = fs::is_directory(path) ? path : fs::absolute(path).parent_path();
    if (fs::exists(request.draw) && fs::equivalent(request.draw, folder))
      throw Misuse("--draw would write over the images in {}; name another folder",
                   folder.string());
  }
  PictureNames drawings(request.draw);
  for (auto file = files.begin(); file != files.end() && !request.draw.empty(); ++file) {
    file->drawing = drawings.next("", file->name);
    datasets::require_may_draw_to(file->drawing);
  }
  out << "file," << head->columns() << '\n';
  int skipped = 0;
  for (auto file = files.begin(); file != files.end() && out; ++file) {
    Image image;
    try {
      image = read_image(file->path, range);
      const bool fits = image.width == input.width && image.height == input.height;
      if (!fits && !request.resize && !head->takes_any_size()) {
        throw Error("{} is {}x{}, but the model takes {}x{}; pass --resize to scale it",
                    file->path.string(), image.width, image.height, input.width, input.height);
      }
    } catch (const Error& error) {
      log::warn("{}", error.what());
      ++skipped;
      continue;
    }
    if (const auto values = image.source.values) {
      if (const auto reason = datasets::why_unsuited(*values, range))
        log::warn("{}: {}", file->path.string(), *reason);
    }
    Image picture;
    for (const std::string& row :
         head->predict(model, image, request.draw.empty() ? nullptr : &picture))
      out << csv_path(file->path) << ',' << row << '\n';
    if (!request.draw.empty()) write_picture(file->drawing, picture);
  }
  if (skipped > 0) throw Error("{} of {} images could not be used", skipped, files.size());
}

Findings evaluate_model(HeadMaker make_head, const RunnableModel& model,
                        const EvaluateRequest& request) {
  const auto head = head_of(make_head, model, request.threshold);
  auto [split, images] = head->read(request, input_shape(model), range_in(model.description));
  if (images.size() == 0) {
    throw Error("{} has nothing to score in its {} split; pass another --split",
                request.data.string(), split);
  }
  const std::size_t left_out = set_training_images_aside(images, model, request);
  const auto scores = head->score(images, head->run(model, images));

  Findings findings{.json = scores->metrics(), .text = scores_report({{split, scores.get()}}, {})};
  for (const auto& [name, interval] : intervals_of(*scores))
    findings.json["intervals"][name] = {interval.low, interval.high};
  findings.json.update({{"split", split}, {"images", images.size()}, {"left_out", left_out}});
  if (const std::string few = handfuls_in(*scores); !few.empty())
    findings.json["few_examples"] = few;
  if (!request.threshold) findings.text += caution_on_thresholds(model.description);
  const Json thresholds = scores->thresholds();
  const auto is_known = [&](const auto& item) { return model.description.contains(item.key()); };
  if (!request.threshold && !std::ranges::all_of(thresholds.items(), is_known)) {
    log::warn("{} holds no threshold, so the best for this data is used; --threshold sets one",
              model.name);
  }
  if (!request.mistakes.empty()) {
    PictureNames pictures(request.mistakes);
    scores->draw_mistakes(
        [&](const std::string& what, const std::string& name, const Image& picture) {
          write_picture(pictures.next(what, name), picture);
        });
    log::info("wrote {} pictures of mistakes to {}", pictures.count(), request.mistakes.string());
  }
  return findings;
}

ChosenSplit::ChosenSplit(const EvaluateRequest& request, bool data_has_splits)
    : split_(request.split) {
  if (!split_ && !request.all && data_has_splits) split_ = Split::test;
}

std::string ChosenSplit::name() const { return split_ ? std::string(name_of(*split_)) : "all"; }

datasets::ImageReading reading_for(const EvaluateRequest& request, Shape input, ValueRange range) {
  return {.height = input.height,
          .width = input.width,
          .channels = input.channels,
          .complete_splits = ChosenSplit::needs_splitting(request),
          .range = range};
}

NamedSplit chosen_images(datasets::LabelledImages data, const EvaluateRequest& request,
                         const TargetOf& target_of) {
  for (const std::string& note : data.remarks.sentences()) log::info("{}", note);
  const ChosenSplit split(request, data.has_own_splits);
  ImageSet images{.shape = data.shape};
  for (datasets::LabelledImage& image : data.images) {
    if (!split.has(image.split)) continue;
    if (std::vector<float> target = target_of(image); !target.empty())
      images.add(std::move(image.name), std::move(target), std::move(image.image));
  }
  return {.name = split.name(), .images = std::move(images)};
}

}  // namespace brood::images
