// Runs image models, whichever runtime has them.
#pragma once

#include "datasets/images/image.hpp"
#include "tasks/contract/model_use.hpp"

namespace brood::images {

/// In the plain forward pass.
RunnableModel runnable(std::shared_ptr<const nn::Model> model);

/// A file that was exported with `--channels-first` then takes images as all others do.
RunnableModel with_channels_last(RunnableModel model);

/// Throws unless the model takes one gray or colour image.
Shape input_shape(const RunnableModel& model);

/// Scaled to a model's size, and in its colours.
Image fitted(Image image, Shape input);
/// The first output for one image of any size.
std::vector<float> run_on(const RunnableModel& model, Image image);

}  // namespace brood::images
