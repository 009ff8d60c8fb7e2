// The steps of a model in int8 as ONNX nodes, which give the bits of its forward pass.
#pragma once

#include "nn/export/onnx_graph.hpp"
#include "nn/int8/integer_model.hpp"

namespace brood::nn {

/// From raw pixels to the real values of the output's step, before any decoding. Both are floats,
/// as [batch, channels, height, width].
OnnxGraph::Tensor add_integer_steps(OnnxGraph& graph, const IntegerModel& model,
                                    const OnnxGraph::Tensor& pixels);

}  // namespace brood::nn
