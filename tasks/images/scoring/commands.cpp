#include "tasks/images/scoring/commands.hpp"

#include "common/log.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {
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

ModelOnData on_data(HeadMaker make_head, const RunnableModel& model,
                    const EvaluateRequest& request) {
  const std::shared_ptr<const Head> head = head_of(make_head, model, request.threshold);
  return {.name = model.name,
          .description = model.description,
          .trained_on = TrainingRecord::in(model.description),
          .split = head->read(request, input_shape(model), range_in(model.description)),
          .score = [head, model](const ImageSet& images) {
            return head->score(images, head->run(model, images));
          }};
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
