#include "nn/export/c/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "nn/export/c/text.hpp"

namespace brood::nn::c {
namespace {

/// In the order of `Activation`. The loops apply ReLU themselves.
constexpr std::array activation_functions{"elu",  "hard_sigmoid", "",     "",
                                          "selu", "sigmoid",      "tanhf"};

std::string_view function_for(Activation activation) {
  return activation_functions.at(static_cast<std::size_t>(activation));
}

class StepPrinter {
 public:
  StepPrinter(const Plan& plan, const Model& model, PrintedSteps& printed)
      : plan_(plan),
        steps_(plan.steps),
        model_(model),
        int8_(model.int8.get()),
        printed_(printed) {}

  /// Each step is one row, so a forecaster or a controller is one list of statements.
  void print_flat_model() {
    line("const int y = 0;");
    for (StepId id = 0; id < steps_.size(); ++id) {
      declare_tensor(id);
      print_call(id);
    }
    for (auto id = steps_.outputs.begin(); const Port& port : model_.network.outputs()) {
      if (port.name == next_state_name) {
        line("copy_values(row_of(t{}, y), 1, state, {});", *id, steps_[*id].layer.out.channels);
      } else {
        print_flat_output(*id);
      }
      ++id;
    }
  }

  /// Each node is a function of a row, and a table says in which order they are called.
  void print_image_model() {
    if (int8_ != nullptr)
      printed_.constants.add_output_grids(int8_->output_grids, steps_.decodes_boxes());
    for (NodeId node = 0; node < plan_.node_count(); ++node) print_function(node);
    printed_.constants.add_integers(plan_.node_count() > 256 ? "int32_t" : "uint8_t", "order",
                                    plan_.order);
    printed_.code += "\nstatic void run_steps(const job* work) {\n";
    line("int rows[{}] = {{0}};", plan_.node_count());
    line("for (size_t i = 0; i < sizeof order / sizeof *order; ++i) {{");
    line("  const int row = rows[order[i]]++;");
    line("  switch (order[i]) {{");
    for (NodeId node = 0; node < plan_.node_count(); ++node) {
      const int border = plan_.buffers[node].border_before;
      line("    case {0}: step{0}(work, row{1}); break;", node,
           border > 0 ? fmt::format(" - {}", border) : "");
    }
    printed_.code += "    }\n  }\n}\n";
  }

 private:
  using Kind = Layer::Kind;

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    printed_.code += indent_ + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  int zero_of(StepId id) const { return int8_ != nullptr ? int8_->integers[id].grid.zero : 0; }

  void declare_tensor(StepId id) {
    const Buffer& buffer = plan_.buffers[id];
    const auto [height, width, channels] = buffer.shape;
    line("const tensor t{} = {{memory + {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}};", id,
         buffer.first_pixel(), height, width, channels, buffer.pitch, buffer.row_pitch,
         buffer.border_before, buffer.border_after, buffer.rows, zero_of(id));
  }

  void print_function(NodeId node) {
    printed_.code += fmt::format("\nAPART void step{}(const job* work, int y) {{\n", node);
    line("number* const memory = work->memory;");
    const auto sources = plan_.sources_of(node);
    for (const StepId source : std::set(sources.begin(), sources.end())) declare_tensor(source);
    if (node >= steps_.size()) {
      print_image_output(sources.front());
    } else if (const Buffer& out = plan_.buffers[node]; out.all_rows() > out.shape.height) {
      declare_tensor(node);
      line("if (y >= 0 && y < {}) {{", out.shape.height);
      indent_ = "    ";
      print_call(node);
      indent_ = "  ";
      line("}}");
      line("clear_border(t{}, y);", node);
    } else {
      declare_tensor(node);
      print_call(node);
    }
    printed_.code += "}\n";
  }

  /// The rows of cells above the band, and a cell's sides.
  std::string grid_of(const Layer& boxes) const {
    const Shape image = model_.network.input();
    return fmt::format("{0}, {1}.0f / {2}, {1}.0f / {3}", boxes.top, boxes.stride, image.width,
                       image.height);
  }

  /// The statements for `DECODE_ROW`.
  std::string decoding_by(const Layer& layer) const {
    const int channels = layer.out.channels;
    if (layer.kind == Kind::boxes)
      return fmt::format("DECODE_CELL({}, {})", channels, grid_of(layer));
    if (layer.kind == Kind::softmax)
      return fmt::format("COPY_CELL({0}); softmax(cell, {0})", channels);
    return fmt::format("for (int c = 0; c < {}; ++c) cell[c] = {}(REAL(from[c], c))", channels,
                       function_for(layer.finish.activation));
  }

  void print_image_output(StepId id) {
    const Shape shape = steps_[id].layer.out;
    const std::size_t first = std::exchange(outputs_written_, outputs_written_ + shape.size());
    const int row_size = shape.width * shape.channels;
    const auto decode_row = [&](std::size_t first_output, const std::string& decoding) {
      line("DECODE_ROW(t{}, y, work->outputs + {} + y * {}, {}, {})", id, first_output, row_size,
           shape.channels, decoding);
    };
    if (!steps_.decoding) return decode_row(first, fmt::format("COPY_CELL({})", shape.channels));
    const Layer& decoding = *steps_.decoding;
    if (steps_.decodes_boxes()) {
      line("if (work->search != NULL) {{");
      line("  list_peaks(work->search, t{}, y, {});", id, grid_of(decoding));
      line("  return;");
      line("}}");
    }
    if (decoding.has_band())
      line("if (y == 0) memset(work->outputs, 0, sizeof(float) * {});", decoding.out.size());
    decode_row(static_cast<std::size_t>(decoding.top) * row_size, decoding_by(decoding));
  }

  void print_image_input(const Layer& image) {
    if (steps_.decodes_boxes()) {
      line("struct box_search* const search = work->search;");
      line("if (search != NULL) scale_row(search->frame, y + {}, row_of(t0, y), &search->columns);",
           image.top);
    }
    line("{0}copy_pixels(work->pixels + (y + {1}) * {2}, row_of(t0, y), {2});",
         steps_.decodes_boxes() ? "else " : "", image.top, image.in.width * image.in.channels);
  }

  void print_flat_input(StepId id) {
    const std::size_t size = steps_[id].layer.out.size();
    const std::size_t read = std::exchange(inputs_read_, inputs_read_ + size);
    if (!model_.doubles)
      return line("copy_values(inputs + {}, 1, t{}.values, {});", read, id, size);
    for (std::size_t i = 0; i < size; ++i) {
      line("t{}.values[{}] = (float)(inputs[{}] - {});", id, i, read + i,
           read == 0 ? model_.doubles->input_origins[i] : 0);
    }
  }

  void print_flat_output(StepId id) {
    const std::size_t size = steps_[id].layer.out.size();
    const std::size_t written = std::exchange(outputs_written_, outputs_written_ + size);
    const std::optional<Doubles>& doubles = model_.doubles;
    if (!doubles)
      return line("copy_values(row_of(t{}, y), 1, outputs + {}, {});", id, written, size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto [constant, input] =
          written == 0 ? doubles->output_origins[i] : Doubles::OutputOrigin();
      line("outputs[{}] = (double)row_of(t{}, y)[{}] + {}{};", written + i, id, i, constant,
           input < 0
               ? ""
               : fmt::format(" + or_else(inputs[{}], {})", input, doubles->input_origins[input]));
    }
  }

  void print_call(StepId id) {
    const Step& step = steps_[id];
    const Layer& layer = step.layer;
    const StepId in = step.sources.empty() ? id : step.sources.front();
    const auto combine = [&](char operation) {
      line("COMBINE(t{}, {}, t{}, t{}, y);", in, operation, step.sources.back(), id);
    };
    switch (layer.kind) {
      case Kind::image:
        return print_image_input(layer);
      case Kind::values:
        return print_flat_input(id);
      case Kind::state:
        return line("copy_values(state, 1, t{}.values, {});", id, layer.out.channels);
      case Kind::convolution:
      case Kind::depthwise:
      case Kind::dense:
      case Kind::scale:
        return print_linear(step, id);
      case Kind::finish:
        return print_finish(step, id);
      case Kind::add:
        return print_sum(step, id);
      case Kind::subtract:
        return combine('-');
      case Kind::multiply:
        return combine('*');
      case Kind::upsample:
        return line("upsample(t{}, t{}, y);", in, id);
      case Kind::softmax:
      case Kind::boxes:
        return line("DECODE_ROW(t{0}, y, row_of(t{1}, y), t{1}.pitch, {2})", in, id,
                    decoding_by(layer));
      case Kind::fill:
        return line("fill(t{}, t{}, t{}, y);", in, step.sources.back(), id);
      case Kind::mask:
        return line("keep_where(t{}, t{}, t{}, y);", in, step.sources.back(), id);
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
      line("copy_values(t{}.values + {}, {}, t{}.values + {}, {});", layer, channel, stride, id,
           first, count);
    }
  }

  void print_finish(const Step& step, StepId id) {
    const StepId in = step.sources.front();
    const Finish& finish = step.layer.finish;
    if (step.pools())
      return line("pool(t{}, t{}, y, {:d});", in, id, finish.pooling == Pooling::maximum);
    if (int8_ == nullptr)
      return line("ACTIVATE(t{}, t{}, y, {});", in, id, function_for(finish.activation));
    const std::vector<std::uint8_t>& table = int8_->integers[id].table;
    printed_.constants.add_integers("uint8_t", fmt::format("table{}", id),
                                    std::vector<std::int32_t>(table.begin(), table.end()));
    line("look_up(t{0}, t{1}, y, table{1});", in, id);
  }

  void print_sum(const Step& step, StepId id) {
    std::string rest = fmt::format("{:d}", step.clip == Activation::relu);
    if (int8_ != nullptr) {
      const IntegerStep& integers = int8_->integers[id];
      rest = fmt::format("{}, {}, {}", integers.sum_weights[0], integers.sum_weights[1],
                         float_literal(integers.multipliers.front()));
    }
    line("add(t{}, t{}, t{}, y, {});", step.sources.front(), step.sources.back(), id, rest);
  }

  void print_linear(const Step& step, StepId id) {
    const Layer& layer = step.layer;
    const StepId in = step.sources.front();
    const bool is_depthwise = layer.kind == Kind::depthwise;
    if (layer.kind == Kind::dense) {
      line("const window w{} = {{{}, {}, 1, 0, 0}};", id, layer.in.height, layer.in.width);
    } else {
      line("const window w{0} = {{{1}, {1}, {2}, {3}, {4}}};", id, layer.kernel, layer.stride,
           layer.padding_before(layer.in.height), layer.padding_before(layer.in.width));
    }
    std::string rest;
    if (int8_ != nullptr) {
      rest = printed_.constants.add_step(id, layer, int8_->integers[id], zero_of(in));
      if (!is_depthwise)
        rest += fmt::format(", (int16_t*)(void*)(memory + {})", plan_.buffer_values);
    } else {
      rest = fmt::format("{}, {:d}", printed_.constants.add_step(id, step.block(model_)),
                         step.clip == Activation::relu);
    }
    line("{0}(t{1}, t{2}, y, w{2}, {3}, {4});", is_depthwise ? "convolve_depthwise" : "convolve",
         in, id, tile_pixels(layer, plan_.numbers), rest);
    if (int8_ == nullptr && step.clip == Activation::hard_sigmoid)
      line("ACTIVATE(t{0}, t{0}, y, hard_sigmoid);", id);
  }

  const Plan& plan_;
  const Steps& steps_;
  const Model& model_;
  const IntegerModel* int8_;  // Null for floats.
  PrintedSteps& printed_;
  std::string indent_ = "  ";
  std::size_t inputs_read_ = 0;
  std::size_t outputs_written_ = 0;
};

}  // namespace

PrintedSteps::PrintedSteps(const Plan& plan, const Model& model) {
  StepPrinter printer(plan, model, *this);
  if (plan.steps[0].layer.kind == Layer::Kind::image) {
    printer.print_image_model();
  } else {
    printer.print_flat_model();
  }
}

}  // namespace brood::nn::c
