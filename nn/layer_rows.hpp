// What each kind of layer computes for a batch. The float and the int8 forward pass share it.
#pragma once

#include <Eigen/Core>

#include "nn/network.hpp"

namespace brood::nn {

/// A row for each pixel of each sample, and a column for each channel.
using Rows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowsView = Eigen::Map<const Rows>;
using RowView = Eigen::Map<const Eigen::Array<float, 1, Eigen::Dynamic>>;

/// Zeros in the shape of what `layer` gives for `in`.
Rows rows_for(const Layer& layer, const Rows& in);

/// The rows of whole images that an `image` layer passes on.
Rows band_of(const Layer& image, const Rows& in);
/// A convolution, a depthwise one or a dense layer, with weights as `Layer::first_weight` has them.
Rows run_linear(const Layer& layer, const float* weights, const Rows& in);
Rows activated(Rows x, Activation activation);
Rows pooled(const Layer& layer, const Rows& in);
Rows run_upsample(const Layer& layer, const Rows& in);
Rows run_softmax(Rows rows);
Rows run_boxes(const Layer& layer, Shape image, const Rows& in);

}  // namespace brood::nn
