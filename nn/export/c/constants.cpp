#include "nn/export/c/constants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nn/export/c/plan.hpp"
#include "nn/export/c/text.hpp"

namespace brood::nn::c {
namespace {

/// Each run of `outputs` values gets zeros up to a whole vector.
std::vector<float> in_whole_vectors(std::span<const float> values, int outputs) {
  std::vector<float> result(values.size() / outputs * padded(outputs));
  for (std::size_t i = 0; i < values.size(); ++i)
    result[i / outputs * padded(outputs) + i % outputs] = values[i];
  return result;
}

/// As [pair][output][2], as processors multiply two inputs at once. A convolution pairs neighbours
/// in a row of its window, and a depthwise one pairs the rows. An odd one out is paired with 0.
std::vector<std::int32_t> in_pairs(const Layer& layer, const Block& block) {
  const std::size_t outputs = block.outputs;
  const std::size_t lines = layer.kind == Layer::Kind::dense ? layer.in.height : layer.kernel;
  const std::size_t length = block.weights.size() / outputs / lines;
  const std::size_t pairs_in_line = (length + 1) / 2;
  std::vector<std::int32_t> result(lines * pairs_in_line * padded(block.outputs) * 2);
  for (std::size_t i = 0; i < block.weights.size(); ++i) {
    const std::size_t line = i / outputs / length;
    const std::size_t along = i / outputs % length;
    const auto [pair, half] = layer.kind == Layer::Kind::depthwise
                                  ? std::pair(line / 2 * length + along, line % 2)
                                  : std::pair(line * pairs_in_line + along / 2, along % 2);
    result[(pair * padded(block.outputs) + i % outputs) * 2 + half] =
        static_cast<std::int32_t>(block.weights[i]);
  }
  return result;
}

}  // namespace

std::string Constants::add_step(StepId id, const Block& block) {
  add_floats(fmt::format("weights{}", id), in_whole_vectors(block.weights, block.outputs));
  add_floats(fmt::format("bias{}", id), in_whole_vectors(block.bias, block.outputs));
  return fmt::format("weights{0}, bias{0}", id);
}

std::string Constants::add_step(StepId id, const Layer& layer, const IntegerStep& step,
                                int input_zero) {
  const Block& block = step.block;
  // The loops multiply plain levels, so the bias takes away what the input's zero adds.
  std::vector<std::int32_t> bias(block.bias.begin(), block.bias.end());
  for (std::size_t i = 0; i < block.weights.size(); ++i)
    bias[i % block.outputs] -= input_zero * static_cast<std::int32_t>(block.weights[i]);
  bias.resize(padded(block.outputs));
  add_integers("int8_t", fmt::format("weights{}", id), in_pairs(layer, block));
  add_integers("int32_t", fmt::format("bias{}", id), bias);
  add_floats(fmt::format("multipliers{}", id), in_whole_vectors(step.multipliers, block.outputs));
  return fmt::format("weights{0}, bias{0}, multipliers{0}", id);
}

void Constants::add_output_grids(std::span<const Grid> grids, bool are_boxes) {
  std::vector<float> scales;
  std::vector<std::int32_t> zeros;
  std::vector<float> exponentials;  // As `EXPONENTIAL` in integer_layers.c.in reads them.
  for (const auto [scale, zero] : grids) {
    const float step = scales.size() < 4 ? scale : -scale;
    const auto add_exponential = [&](int levels) {
      constexpr float finite_up_to = 80;
      exponentials.push_back(std::exp(std::min(step * static_cast<float>(levels), finite_up_to)));
    };
    for (int upper = 0; upper < 16; ++upper) add_exponential(16 * upper - zero);
    for (int lower = 0; lower < 16; ++lower) add_exponential(lower);
    scales.push_back(scale);
    zeros.push_back(zero);
  }
  add_floats("output_scales", scales);
  add_integers("uint8_t", "output_zeros", zeros);
  if (are_boxes) add_floats("exponentials", exponentials);
}

void Constants::add_floats(std::string_view name, std::span<const float> values) {
  text += fmt::format("static const float {}[{}] ALIGNED = {{", name, values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    text += (i % widest_vector == 0 ? "\n  " : " ") + float_literal(values[i]) + ',';
  text += "\n};\n";
  bytes += values.size_bytes();
}

void Constants::add_integers(std::string_view type, std::string_view name,
                             std::span<const std::int32_t> values) {
  text += fmt::format("static const {} {}[{}] ALIGNED = {{", type, name, values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    text += fmt::format("{}{},", i % 16 == 0 ? "\n  " : " ", values[i]);
  text += "\n};\n";
  bytes += values.size() * (type.ends_with("32_t") ? 4 : 1);
}

}  // namespace brood::nn::c
