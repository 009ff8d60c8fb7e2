#include "nn/export/c/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "nn/export/c/text.hpp"

namespace brood::nn::c {
namespace {

/// In the order of `Activation`. The loops apply ReLU themselves.
constexpr std::array activation_functions{"elu",  "hard_sigmoid", "",     "",
                                          "selu", "sigmoid",      "tanhf"};

/// The neighbours in a row that are computed together: up to six, with few computed twice.
int tile_pixels(int width) {
  const int tiles = (width + 5) / 6;
  return (width + tiles - 1) / tiles;
}

class StepPrinter {
 public:
  StepPrinter(const Plan& plan, const Model& model, PrintedSteps& printed)
      : plan_(plan), network_(model.network), doubles_(model.doubles), printed_(printed) {}

  void print_step(StepId id) {
    const Step& step = plan_.steps[id];
    const Buffer& out = step.out;
    line("const tensor t{} = {{memory + {}, {}, {}, {}, {}, {}}};", id, out.first_pixel(),
         out.shape.height, out.shape.width, out.shape.channels, out.pitch, out.row_pitch());
    if (out.border_before + out.border_after > 0)
      line("clear_border(t{}, {}, {});", id, out.border_before, out.border_after);
    print_call(step, id);
  }

  void print_outputs() {
    std::size_t written = 0;
    for (const Port& port : network_.outputs()) {
      const StepId id = plan_.step_of[port.layer];
      if (port.name == next_state_name) {
        line("store_floats(t{}, state);", id);
      } else {
        print_output(id, written);
        written += network_.shape_of(port.layer).size();
      }
    }
  }

 private:
  using Kind = Layer::Kind;

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    printed_.body += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void print_input(StepId id, std::size_t size) {
    if (!doubles_) return line("load_floats(inputs + {}, t{});", inputs_read_, id);
    for (std::size_t i = 0; i < size; ++i) {
      line("t{}.values[{}] = (float)(inputs[{}] - {});", id, i, inputs_read_ + i,
           inputs_read_ == 0 ? doubles_->input_origins[i] : 0);
    }
  }

  void print_output(StepId id, std::size_t written) {
    if (!doubles_) return line("store_floats(t{}, outputs + {});", id, written);
    for (std::size_t i = 0; i < plan_.steps[id].out.shape.size(); ++i) {
      const auto [constant, input] =
          written == 0 ? doubles_->output_origins[i] : Doubles::OutputOrigin();
      line("outputs[{}] = (double)t{}.values[{}] + {}{};", written + i, id, i, constant,
           input < 0
               ? ""
               : fmt::format(" + or_else(inputs[{}], {})", input, doubles_->input_origins[input]));
    }
  }

  void print_call(const Step& step, StepId id) {
    const Layer& layer = step.layer;
    const StepId in = step.sources.empty() ? id : step.sources.front();
    const auto combine = [&](char operation) {
      line("COMBINE(t{}, {}, t{}, t{});", in, operation, step.sources.back(), id);
    };
    switch (layer.kind) {
      case Kind::image:
        return line("load_pixels(pixels, t{}, {});", id, float_literal(step.pixel_factor));
      case Kind::values:
        print_input(id, layer.out.size());
        inputs_read_ += layer.out.size();
        return;
      case Kind::state:
        return line("load_floats(state, t{});", id);
      case Kind::convolution:
      case Kind::depthwise:
      case Kind::dense:
      case Kind::scale:
        return print_linear(step, id);
      case Kind::finish:
        return line("pool(t{}, t{}, {:d});", in, id, layer.finish.pooling == Pooling::maximum);
      case Kind::add:
        return combine('+');
      case Kind::subtract:
        return combine('-');
      case Kind::multiply:
        return combine('*');
      case Kind::upsample:
        return line("upsample(t{}, t{});", in, id);
      case Kind::softmax:
        return line("softmax(t{}, t{});", in, id);
      case Kind::boxes:
        return line("decode_boxes(t{0}, t{1}, {2}.0f / {3}, {2}.0f / {4});", in, id, layer.stride,
                    network_.input().width, network_.input().height);
      case Kind::fill:
        return line("fill(t{}, t{}, t{});", in, step.sources.back(), id);
      case Kind::mask:
        return line("keep_where(t{}, t{}, t{});", in, step.sources.back(), id);
      case Kind::gather:
        return print_gather(layer.elements, id);
    }
  }

  /// A forecaster's past has thousands of values, nearly all in runs of neighbours or of repeats.
  void print_gather(std::span<const Element> elements, StepId id) {
    for (std::size_t first = 0, count = 0; first < elements.size(); first += count) {
      const auto [layer, channel] = elements[first];
      const auto run_with = [&](int stride) {
        std::size_t end = first;
        for (int next = channel;
             end < elements.size() && elements[end].layer == layer && elements[end].channel == next;
             next += stride)
          ++end;
        return end - first;
      };
      const int stride = run_with(0) > 1 ? 0 : 1;
      count = run_with(stride);
      line("copy_run(t{}.values + {}, {}, t{}.values + {}, {});", plan_.step_of[layer], channel,
           stride, id, first, count);
    }
  }

  void print_linear(const Step& step, StepId id) {
    const Layer& layer = step.layer;
    const Block& block = step.block;
    print_constant(fmt::format("weights{}", id), block.weights, block.outputs);
    print_constant(fmt::format("bias{}", id), block.bias, block.outputs);
    if (layer.kind == Kind::dense) {
      line("const window w{} = {{{}, {}, 1, 0, 0}};", id, layer.in.height, layer.in.width);
    } else {
      line("const window w{0} = {{{1}, {1}, {2}, {3}, {4}}};", id, layer.kernel, layer.stride,
           layer.padding_before(layer.in.height), layer.padding_before(layer.in.width));
    }
    line("{0}(t{1}, t{2}, w{2}, weights{2}, bias{2}, {3:d}, {4});",
         layer.kind == Kind::depthwise ? "convolve_depthwise" : "convolve", step.sources.front(),
         id, block.activation == Activation::relu, tile_pixels(layer.out.width));
    const std::string_view function =
        activation_functions.at(static_cast<std::size_t>(block.activation));
    if (!function.empty()) line("ACTIVATE(t{}, {});", id, function);
  }

  /// Each run of `outputs` values is padded with zeros.
  void print_constant(const std::string& name, std::span<const float> values, int outputs) {
    const std::size_t run = padded(outputs);
    const std::size_t count = values.size() / outputs * run;
    std::string& text = printed_.constants;
    text += fmt::format("static const float {}[{}] ALIGNED = {{", name, count);
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_padding = std::cmp_greater_equal(i % run, outputs);
      text += i % widest_vector == 0 ? "\n  " : " ";
      text += float_literal(is_padding ? 0 : values[i / run * outputs + i % run]) + ',';
    }
    text += "\n};\n";
    printed_.weight_bytes += count * sizeof(float);
  }

  const Plan& plan_;
  const Network& network_;
  const std::optional<Doubles>& doubles_;
  PrintedSteps& printed_;
  std::size_t inputs_read_ = 0;
};

}  // namespace

PrintedSteps::PrintedSteps(const Plan& plan, const Model& model) {
  StepPrinter printer(plan, model, *this);
  for (StepId id = 0; id < std::ssize(plan.steps); ++id) printer.print_step(id);
  printer.print_outputs();
}

}  // namespace brood::nn::c
