#include "nn/export/onnx_integers.hpp"

#include "nn/transposed.hpp"

namespace brood::nn {
namespace {

class OnnxIntegers {
 public:
  using Tensor = OnnxGraph::Tensor;
  using Attribute = OnnxGraph::Attribute;

  OnnxIntegers(OnnxGraph& graph, const IntegerModel& model, const Tensor& pixels)
      : graph_(graph), model_(model), tensors_{rounded(pixels, {})} {
    for (StepId id = 1; id < model.steps.size(); ++id) tensors_.push_back(add_step(id));
  }

  Tensor real_outputs() {
    std::vector<float> scales;
    std::vector<float> zeros;
    for (const auto [scale, zero] : model_.output_grids) {
      scales.push_back(scale);
      zeros.push_back(static_cast<float>(zero));
    }
    const Sizes by_channel{std::ssize(scales), 1, 1};
    const Tensor levels = graph_.cast(tensors_[model_.steps.outputs.front()], ElementType::real);
    return graph_.node("Mul", {graph_.node("Sub", {levels, graph_.constant(zeros, by_channel)}),
                               graph_.constant(scales, by_channel)});
  }

 private:
  Tensor level(int value) { return graph_.bytes(std::array{static_cast<std::uint8_t>(value)}, {}); }

  Tensor rounded(const Tensor& real, Grid grid) {
    return graph_.node("QuantizeLinear", {real, graph_.scalar(grid.scale), level(grid.zero)});
  }

  Tensor add_step(StepId id) {
    const Step& step = model_.steps[id];
    const IntegerStep& integers = model_.integers[id];
    const Tensor& in = tensors_[step.sources.front()];
    if (step.layer.is_linear()) return add_linear(step, integers);
    if (step.layer.kind == Layer::Kind::add) return add_sum(step, integers);
    if (step.layer.kind == Layer::Kind::upsample) return graph_.upsample(in, step.layer);
    const Pooling pooling = step.layer.finish.pooling;
    if (pooling == Pooling::maximum) return graph_.pool(in, pooling);
    if (pooling == Pooling::average)
      return rounded(graph_.pool(graph_.cast(in, ElementType::real), pooling), {});
    return graph_.node("Gather", {graph_.bytes(integers.table, {top_level + 1}),
                                  graph_.cast(in, ElementType::int32)});
  }

  /// Weights are unsigned around 128. With signed ones, ONNX Runtime's sums saturate on processors
  /// that have AVX2 but no VNNI.
  Tensor add_linear(const Step& step, const IntegerStep& integers) {
    constexpr int weight_zero = 128;
    const Layer& layer = step.layer;
    const Block& block = integers.block;
    const Sizes sizes = OnnxGraph::weight_sizes(layer);
    const std::vector<float> by_output =
        transposed(block.weights, block.weights.size() / block.outputs, block.outputs);
    std::vector<std::uint8_t> weights;
    for (const float weight : transposed(by_output, block.taps, sizes[1]))
      weights.push_back(static_cast<std::uint8_t>(weight + weight_zero));
    const Grid in = model_.integers[step.sources.front()].grid;
    return graph_.node(
        "QLinearConv",
        {tensors_[step.sources.front()], graph_.scalar(in.scale), level(in.zero),
         graph_.bytes(weights, sizes), graph_.constant(integers.weight_scales, {block.outputs}),
         level(weight_zero), graph_.scalar(integers.grid.scale), level(integers.grid.zero),
         graph_.int32s(std::vector<std::int32_t>(block.bias.begin(), block.bias.end()))},
        OnnxGraph::convolution_attributes(layer));
  }

  /// ONNX has no sum of integers with scales. These floats are whole numbers, and so exact.
  Tensor add_sum(const Step& step, const IntegerStep& integers) {
    std::vector<Tensor> terms;
    for (const StepId source : step.sources) {
      const Tensor above_zero = graph_.node(
          "DequantizeLinear",
          {tensors_[source], graph_.scalar(1), level(model_.integers[source].grid.zero)});
      const auto weight = static_cast<float>(integers.sum_weights.at(terms.size()));
      terms.push_back(graph_.node("Mul", {above_zero, graph_.scalar(weight)}));
    }
    return rounded(graph_.node("Add", terms),
                   {.scale = 1 / integers.multipliers.front(), .zero = integers.grid.zero});
  }

  OnnxGraph& graph_;
  const IntegerModel& model_;
  std::vector<Tensor> tensors_;  // Of each step so far.
};

}  // namespace

OnnxGraph::Tensor add_integer_steps(OnnxGraph& graph, const IntegerModel& model,
                                    const OnnxGraph::Tensor& pixels) {
  return OnnxIntegers(graph, model, pixels).real_outputs();
}

}  // namespace brood::nn
