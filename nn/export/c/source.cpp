#include "nn/export/c/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/crypto.hpp"
#include "common/own_files.hpp"
#include "nn/export/c/memory.hpp"
#include "nn/export/c/steps.hpp"
#include "nn/export/c/text.hpp"
#include "nn/max_boxes.hpp"

namespace brood::nn::c {
namespace {

constexpr std::string_view header_opening = "/* A neural network, exported by brood.";

class Writer {
 public:
  Writer(const Model& model, const std::string& stem)
      : model_(model),
        network_(model.network),
        stem_(stem),
        prefix_(stem),
        plan_(model.network, numbers_of(model)),
        classes_(model.description.value("classes", std::vector<std::string>())),
        thresholds_(model.description.value("thresholds", std::vector<float>())) {
    if (!finds_boxes()) return;
    classes_.resize(network_.output().channels - 4);
    thresholds_.resize(classes_.size(), 0.5F);
  }

  std::string header() const {
    std::string text = std::string(header_opening) +
                       " Compile the .c file with -O2, and link with -lm.\n\n" +
                       comment_lines(model_.legend) + "*/\n";
    text += prefix_.in(
        "#ifndef BROOD_@NAME@_H\n#define BROOD_@NAME@_H\n\n#include <stdint.h>\n\n"
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    text += "/* The .c file refuses a header with another number here. */\n" +
            define("HEADER_ID", header_id()) + '\n' + declarations();
    return text + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  }

  /// It repeats the header, whose file may be elsewhere, or have a name that no #include can give.
  std::string source() const {
    const PrintedSteps steps(plan_, model_);
    std::string text = header_include() + header() + header_check();
    text += "\n#include <math.h>\n#include <string.h>\n\n";
    text += loops() + steps.constants.text + class_definitions();
    if (takes_image()) return text + image_functions(steps.code);
    if (model_.doubles) text += or_else_definition;
    return text + fmt::format("\n{} {{\n  number* const memory = memory_in(scratch);\n{}{}}}\n",
                              signature(), state_size() == 0 ? "  (void)state;\n" : "", steps.code);
  }

 private:
  static constexpr std::string_view image_comment =
      "/* Runs one image: `pixels` is [height][width][channels], raw 0..255, and `outputs` gets\n"
      "   @NAME@_OUTPUTS values. `scratch` is aligned as malloc aligns it. Calls at the same time\n"
      "   each need their own. */\n";
  static constexpr std::string_view step_comment =
      "/* Runs one step. `state` is zeros at first, and is updated in place; it may be null if\n"
      "   @NAME@_STATE is 0. `scratch` is aligned as malloc aligns it. Calls at the same time "
      "each\n"
      "   need their own. */\n";

  static constexpr std::string_view level_definition =
      "\nuint8_t @name@_level(uint16_t value) {\n"
      "  const long above = (long)value - @NAME@_RANGE_LOW, span = @NAME@_RANGE_HIGH - "
      "@NAME@_RANGE_LOW;\n"
      "  return (uint8_t)(above < 0 ? 0 : above > span ? 255 : (above * 255 + span / 2) / "
      "span);\n}\n";

  static constexpr std::string_view or_else_definition =
      "\n/* A NaN is told by its bits, as -ffast-math lets a compiler assume that there is none. "
      "*/\n"
      "INLINE double or_else(double value, double fallback) {\n"
      "  uint64_t bits;\n  memcpy(&bits, &value, sizeof bits);\n"
      "  return bits << 1 > (uint64_t)0x7ff << 53 ? fallback : value;\n}\n";

  static constexpr std::string_view job_definition =
      "\n/* A call has either pixels and outputs, or a search for the boxes in a frame. */\n"
      "typedef struct {\n  number* memory;\n  const uint8_t* pixels;\n  float* outputs;\n"
      "  struct box_search* search;\n} job;\n";

  /// Floats start at the scratch's first whole vector.
  std::string loops() const {
    constexpr std::string_view start =
        "typedef {} number;\n\n{}\nINLINE number* memory_in(void* scratch) {{ return {}; "
        "}}\n\n{}\n";
    if (model_.int8) {
      return fmt::format(start, "uint8_t", tensors_text, "(number*)scratch",
                         fmt::format("{}\n{}", integer_vectors_text, integer_layers_text));
    }
    return fmt::format(start, "float", tensors_text,
                       "(number*)scratch + (0 - (uintptr_t)scratch) % 32 / 4", float_layers_text);
  }

  std::string image_functions(const std::string& steps) const {
    std::string text(job_definition);
    if (has_range()) text += prefix_.in(level_definition);
    if (finds_boxes()) {
      text += fmt::format("\n#define LAYER_BYTES {}\n{}{}", plan_.bytes, prefix_.in(frames_text),
                          prefix_.in(detect_text));
    }
    return text + steps + '\n' + signature() +
           " {\n  const job work = {memory_in(scratch), pixels, outputs, NULL};\n"
           "  run_steps(&work);\n}\n";
  }

  bool has_range() const { return takes_image() && model_.description.contains("range"); }
  bool takes_image() const { return network_.layers().front().kind == Layer::Kind::image; }
  bool finds_boxes() const { return plan_.steps.decodes_boxes(); }

  std::size_t size_of_inputs(Layer::Kind kind) const {
    std::size_t size = 0;
    for (const Layer& layer : network_.layers()) size += layer.kind == kind ? layer.out.size() : 0;
    return size;
  }
  std::size_t state_size() const { return size_of_inputs(Layer::Kind::state); }
  std::size_t output_size() const {
    std::size_t size = 0;
    for (const Port& port : network_.outputs()) size += network_.shape_of(port.layer).size();
    return size - state_size();
  }

  std::string define(std::string_view name, const auto& value) const {
    return fmt::format("#define {}_{} {}\n", prefix_.macro, name, value);
  }

  std::string declarations() const {
    return sizes() + class_declarations() + '\n' +
           prefix_.in(takes_image() ? image_comment : step_comment) + signature() + ";\n" +
           range_declarations() + (finds_boxes() ? prefix_.in(detect_header_text) : "");
  }

  /// It differs between any two models whose headers differ.
  std::string header_id() const {
    return "0x" + sha256(model_.legend + declarations()).substr(0, 8) + "UL";
  }

  /// Empty for a name that no #include can give.
  std::string header_include() const {
    const auto is_unfit = [](unsigned char byte) {
      return byte < ' ' || std::string_view("\"'\\?*/\x7f").find(static_cast<char>(byte)) !=
                               std::string_view::npos;
    };
    if (std::ranges::any_of(stem_, is_unfit)) return "";
    return fmt::format(
        "/* The header is read first if it is at hand, so that it is checked below. */\n"
        "#ifdef __has_include\n#if __has_include(\"{0}.h\")\n#include "
        "\"{0}.h\"\n#endif\n#endif\n\n",
        stem_);
  }

  /// A caller with another model's header would make its buffers too small.
  std::string header_check() const {
    return prefix_.in(fmt::format(
        "\n#if !defined(@NAME@_HEADER_ID) || @NAME@_HEADER_ID != {}\n"
        "#error \"The header is of another model than this file. Export both again.\"\n#endif\n",
        header_id()));
  }

  std::string sizes() const {
    const Shape in = network_.input();
    const std::string inputs =
        takes_image()
            ? define("HEIGHT", in.height) + define("WIDTH", in.width) +
                  define("CHANNELS", in.channels)
            : define("INPUTS", size_of_inputs(Layer::Kind::values)) + define("STATE", state_size());
    const Memory memory = Memory::of(plan_, max_boxes_in(model_.description));
    std::string text =
        inputs + define("OUTPUTS", output_size()) + define("SCRATCH_BYTES", memory.scratch_bytes);
    if (takes_image()) text += define("STACK_BYTES", memory.stack_bytes);
    if (finds_boxes()) text += define("MAX_BOXES", max_boxes_in(model_.description));
    if (model_.description.contains("threshold"))
      text += define("THRESHOLD", float_literal(model_.description["threshold"]));
    return text;
  }

  std::string range_declarations() const {
    if (!has_range()) return "";
    const std::array<int, 2> range = model_.description["range"];
    return "\n/* The model was trained on 16-bit values in this range. The function makes a pixel "
           "of one. */\n" +
           define("RANGE_LOW", range[0]) + define("RANGE_HIGH", range[1]) +
           prefix_.in("uint8_t @name@_level(uint16_t value);\n");
  }

  std::string signature() const {
    if (takes_image())
      return prefix_.in("void @name@_run(const uint8_t* pixels, float* outputs, void* scratch)");
    return fmt::format(
        "void {0}_step(const {1}* inputs, float* state, {1}* outputs, void* scratch)", prefix_.name,
        model_.doubles ? "double" : "float");
  }

  /// Arrays of characters, as pointers would need writable memory in a shared library.
  std::string classes_array() const {
    const std::size_t longest =
        std::ranges::max(classes_ | std::views::transform(&std::string::size));
    return fmt::format("const char {}_classes[{}_CLASSES][{}]", prefix_.name, prefix_.macro,
                       longest + 1);
  }
  std::string thresholds_array() const {
    return prefix_.in("const float @name@_thresholds[@NAME@_CLASSES]");
  }

  std::string class_declarations() const {
    if (classes_.empty()) return "";
    std::string text = "\n/* The classes in their order, in UTF-8:\n";
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      text += fmt::format("   {}: {}", i, string_literal(classes_[i]));
      text += finds_boxes() ? fmt::format(", with a threshold of {:.3f}\n", thresholds_[i]) : "\n";
    }
    text += "*/\n" + define("CLASSES", classes_.size()) + "extern " + classes_array() + ";\n";
    return finds_boxes() ? text + "extern " + thresholds_array() + ";\n" : text;
  }

  std::string class_definitions() const {
    if (classes_.empty()) return "";
    std::string text =
        fmt::format("\n{} = {{{}}};\n", classes_array(),
                    fmt::join(classes_ | std::views::transform(string_literal), ", "));
    if (!finds_boxes()) return text;
    return text + fmt::format("{} = {{{}}};\n", thresholds_array(),
                              fmt::join(thresholds_ | std::views::transform(float_literal), ", "));
  }

  const Model& model_;
  const Network& network_;
  std::string stem_;
  Prefix prefix_;
  Plan plan_;
  std::vector<std::string> classes_;
  std::vector<float> thresholds_;
};

}  // namespace

std::string source_of(const Model& model, const std::string& stem) {
  return Writer(model, stem).source();
}

std::vector<ExportedFile> header_of(const Model& model, const std::string& stem) {
  return {{.extension = ".h", .bytes = Writer(model, stem).header()}};
}

void require_may_write_header(const fs::path& source) {
  const auto is_own = [](const std::string& start) { return start.starts_with(header_opening); };
  require_may_replace(fs::path(source).replace_extension(".h"), is_own, "header",
                      "give the model another name");
}

std::string memory_of(const Model& model) {
  const auto [weight_bytes, scratch_bytes, stack_bytes] = Memory::of(model);
  return fmt::format("As C in {}, it has {} bytes of weights, and needs {} bytes of scratch{}.\n",
                     model.int8 ? "int8" : "floats", weight_bytes, scratch_bytes,
                     stack_bytes > 0 ? fmt::format(" and up to {} of stack", stack_bytes) : "");
}

}  // namespace brood::nn::c
