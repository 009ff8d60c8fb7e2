#include "tasks/images/running.hpp"

#include "nn/forward.hpp"
#include "nn/onnx_schema.hpp"
#include "nn/transposed.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

RunnableModel runnable(std::shared_ptr<const nn::Model> model) {
  const auto [height, width, channels] = model->network.input();
  const Shape out = model->network.output();
  RunnableModel result{.name = "the model",
                       .description = model->description,
                       .inputs = {{height, width, channels}},
                       .outputs = {{out.pixels(), out.channels}},
                       .run = {}};
  result.run = [model = std::move(model)](const RunnableModel::Tensors& inputs, std::int64_t) {
    return nn::forward(*model, inputs);
  };
  return result;
}

RunnableModel with_channels_last(RunnableModel model) {
  if (!model.description.contains(nn::channels_first_key) || model.inputs.at(0).empty())
    return model;
  std::ranges::rotate(model.inputs[0], model.inputs[0].begin() + 1);
  model.run = [run = model.run, shape = input_shape(model)](RunnableModel::Tensors inputs,
                                                            std::int64_t batch) {
    inputs.at(0) = nn::transposed(inputs.at(0), shape.pixels(), shape.channels);
    return run(std::move(inputs), batch);
  };
  return model;
}

Shape input_shape(const RunnableModel& model) {
  const RunnableModel::Sizes& sizes = model.inputs.at(0);
  const auto is_side = [](std::int64_t size) { return size >= 1 && size <= max_image_side; };
  if (model.inputs.size() != 1 || sizes.size() != 3 || !is_side(sizes[0]) || !is_side(sizes[1]) ||
      (sizes[2] != 1 && sizes[2] != 3)) {
    throw Error("{} does not take [batch, height, width, channels], as brood's image models do",
                model.name);
  }
  return {.height = static_cast<int>(sizes[0]),
          .width = static_cast<int>(sizes[1]),
          .channels = static_cast<int>(sizes[2])};
}

Image fitted(Image image, Shape input) {
  image = with_channels(std::move(image), input.channels);
  if (image.height == input.height && image.width == input.width) return image;
  return scaled(image, whole(image), input.width, input.height);
}

std::vector<float> run_on(const RunnableModel& model, Image image) {
  image = fitted(std::move(image), input_shape(model));
  RunnableModel::Tensors inputs;
  inputs.emplace_back(image.pixels.begin(), image.pixels.end());
  return std::move(model.run(std::move(inputs), 1).at(0));
}

std::vector<float> Head::run(const RunnableModel& model, const ImageSet& images) const {
  constexpr std::size_t batch_size = 256;
  if (input_shape(model) != images.shape)
    throw Error("{} is for images of another size", model.name);
  std::vector<float> outputs;
  for (std::size_t first = 0; first < images.size(); first += batch_size) {
    const auto batch =
        std::span(images.examples).subspan(first, std::min(batch_size, images.size() - first));
    RunnableModel::Tensors inputs(1);
    for (const datasets::Example& example : batch)
      inputs[0].insert(inputs[0].end(), example.pixels.begin(), example.pixels.end());
    std::ranges::copy(model.run(std::move(inputs), std::ssize(batch)).at(0),
                      std::back_inserter(outputs));
  }
  return outputs;
}

}  // namespace brood::images
