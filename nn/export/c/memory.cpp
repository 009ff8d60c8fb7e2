#include "nn/export/c/memory.hpp"

#include "nn/int8/integer_model.hpp"
#include "nn/max_boxes.hpp"

namespace brood::nn::c {
namespace {

/// For the deepest calls, if they are built with optimisation. Tests hold it on a Cortex-M7.
constexpr std::size_t step_stack_bytes = 2000;

/// As constants.cpp prints them. A test compares the two.
std::size_t constant_bytes(const Step& step, Numbers numbers) {
  const Layer& layer = step.layer;
  if (!layer.is_linear()) {
    const bool has_table = layer.kind == Layer::Kind::finish && !step.pools();
    return numbers == Numbers::int8 && has_table ? top_level + 1 : 0;
  }
  const std::size_t outputs = padded(layer.out.channels);
  const std::size_t weights = layer.weight_count() / layer.out.channels;
  if (numbers == Numbers::floats) return (weights + 1) * outputs * sizeof(float);
  const std::size_t lines = layer.kind == Layer::Kind::dense ? layer.in.height : layer.kernel;
  const std::size_t pairs = lines * ((weights / lines + 1) / 2);
  return (2 * pairs + sizeof(std::int32_t) + sizeof(float)) * outputs;
}

/// At least the size of `box_search` in detect.c.in, which the compiler checks.
std::size_t box_search_bytes(Shape input, std::size_t max_boxes) {
  constexpr std::size_t box_bytes = 24;
  constexpr std::size_t strip_pixels = 128;
  constexpr std::size_t other_members = 64;
  return (max_boxes + max_boxes / 2) * box_bytes +
         strip_pixels * input.channels * (sizeof(float) + 1) + other_members;
}

}  // namespace

Memory Memory::of(const Plan& plan, std::size_t max_boxes) {
  const Steps& steps = plan.steps;
  Memory memory{.scratch_bytes = plan.bytes};
  for (const Step& step : steps.all) memory.weight_bytes += constant_bytes(step, plan.numbers);
  if (plan.numbers == Numbers::int8) {
    // Each output channel has a scale and a zero, and for boxes 32 exponentials.
    memory.weight_bytes += steps[steps.outputs.front()].layer.out.channels *
                           ((steps.decodes_boxes() ? 33 : 1) * sizeof(float) + 1);
  }
  if (steps[0].layer.kind == Layer::Kind::image) {
    memory.weight_bytes += plan.order.size() * (plan.node_count() > 256 ? 4 : 1);
    // `run_steps` counts the rows of each node.
    memory.stack_bytes = step_stack_bytes + sizeof(std::int32_t) * plan.node_count();
  }
  if (steps.decodes_boxes())
    memory.scratch_bytes += box_search_bytes(steps[0].layer.out, max_boxes);
  return memory;
}

Memory Memory::of(const Network& network, bool int8, std::size_t max_boxes) {
  return of(Plan(network, int8 ? Numbers::int8 : Numbers::floats), max_boxes);
}

Memory Memory::of(const Model& model) {
  return of(Plan(model.network, numbers_of(model)), max_boxes_in(model.description));
}

}  // namespace brood::nn::c
