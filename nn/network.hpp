// A network as a graph of layers. Cost, the forward pass, both training engines and the exporters
// work from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/random.hpp"
#include "common/shape.hpp"

namespace brood::nn {

enum class Activation { elu, hard_sigmoid, linear, relu, selu, sigmoid, tanh };
enum class Pooling { none, maximum, average };
enum class Affine { none, bias, batch_norm };

constexpr float input_scale = 1.0F / 255;
constexpr float norm_epsilon = 1e-3F;
/// The weight of each batch in the running statistics. Keras's 0.01 is too slow for a few epochs.
constexpr float norm_momentum = 0.1F;
constexpr float selu_alpha = 1.6732632F;
constexpr float selu_scale = 1.050701F;

constexpr int max_side = 1 << 15;
constexpr int max_channels = 1 << 20;

/// The output that a caller passes as the input `state` of the next step.
constexpr const char* next_state_name = "next_state";

/// All that follows a linear layer, in this order. The fused engine does it in one sweep.
struct Finish {
  Affine affine = Affine::none;
  Activation activation = Activation::linear;
  Pooling pooling = Pooling::none;  // Of 2x2; an odd last row or column is dropped.
  float dropout = 0;
};

/// A layer's place in its network.
using LayerId = int;

/// One number of a flat layer.
struct Element {
  LayerId layer;
  int channel;
};

/// Neighbouring rows of an image, in pixels.
struct Band {
  int top = 0;
  int height = 0;
};

struct Layer {
  /// Code that treats kinds differently does so in a switch without a default, so that the compiler
  /// names each place that a new kind needs.
  enum class Kind {
    /// An input of raw 0..255 pixels, which it multiplies by `input_scale`. It takes `in`, and may
    /// pass on only a band of those rows.
    image,
    convolution,
    depthwise,
    dense,  // Flattens its input, channels last.
    finish,
    add,       // Of two layers of one shape.
    upsample,  // Repeats each pixel 2x2 times, and drops what lies beyond `out`.
    softmax,
    /// Each pixel is a cell whose channels are x, y, width, height and a logit for each class.
    /// Gives [cell][channel], with `(column + 0.5 + x) * stride / image width` for x, `exp(width) *
    /// stride / image width` for the width, y and height alike, and sigmoids. The cells
    /// cover the whole image: those outside its band are all zeros.
    boxes,

    // The rest make forecasters and controllers, which the training engines do not take.
    values,  // An input of plain numbers.
    state,   // An input that is zeros at first, and then the last step's `next_state`.
    scale,   // Multiplies each channel by its weight.
    subtract,
    multiply,
    gather,  // Lines up `elements`.
    fill,    // The first source, and the second where the first is NaN.
    mask,    // The first source where the second is above 0, and NaN elsewhere.
  };

  /// As a model's file has it. Empty for a number that is no kind.
  static std::string_view name_of(Kind kind);
  static std::vector<Kind> all_kinds();

  /// Whether each output is a weighted sum of inputs, which costs MACs.
  bool is_linear() const;
  /// Positions that one output reads in each input channel.
  int taps() const { return kind == Kind::dense ? in.pixels() : kernel * kernel; }
  std::size_t weight_count() const;
  std::int64_t macs() const;

  /// Keras's `same` padding along a side of the input: an odd pixel goes after.
  int padding_before(int side) const { return padding(side) / 2; }
  int padding_after(int side) const { return padding(side) - padding_before(side); }
  int padding(int side) const;

  /// For an image and for boxes: whether the network leaves out some of the rows.
  bool has_band() const { return in.height != out.height; }

  Kind kind;
  std::vector<LayerId> sources = {};  // Earlier layers. An input has none.
  Shape in = {};                      // That of the first source.
  Shape out = {};
  /// It has no height and width, as after a dense layer: its channels are all.
  bool flat = false;
  int kernel = 1;
  int stride = 1;
  int top = 0;  // The rows of an image, or of boxes' cells, above the band.
  Finish finish = {};
  std::vector<Element> elements = {};
  /// Where its weights start: [output][tap][input] for a convolution or a dense layer,
  /// [channel][tap] for a depthwise one, and scales before shifts for a batch norm.
  std::size_t first_weight = 0;
  /// Where a batch norm's running means start; its variances follow them.
  std::size_t first_statistic = 0;
};

struct Parameters {
  std::vector<float> weights;
  std::vector<float> statistics;
};

/// A layer that users' programs feed or read, by this name.
struct Port {
  std::string name;
  LayerId layer;
};

/// Each function that adds a layer takes the layers that it reads, and gives the new one. It
/// throws `Misuse` if they do not fit.
class Network {
 public:
  LayerId image(Shape shape) { return image(shape, {.height = shape.height}); }
  LayerId image(Shape shape, Band band);
  LayerId convolve(LayerId source, int filters, int kernel, int stride);
  LayerId convolve_depthwise(LayerId source, int kernel, int stride);
  LayerId dense(LayerId source, int units);
  LayerId finish(LayerId source, Finish finish);
  LayerId add(LayerId first, LayerId second);
  /// To the height and width of `like`, which are twice the source's or one less.
  LayerId upsample(LayerId source, Shape like);
  LayerId softmax(LayerId source);
  /// `stride` is a cell's side in the image's pixels. Whole cells must lie above and below a band.
  LayerId boxes(LayerId source, int stride);

  LayerId values(std::string name, int count);
  LayerId state(int count);
  LayerId scale(LayerId source);
  LayerId subtract(LayerId first, LayerId second);
  LayerId multiply(LayerId first, LayerId second);
  LayerId gather(std::vector<Element> elements);
  LayerId fill(LayerId source, LayerId fallback);
  LayerId mask(LayerId source, LayerId condition);

  /// Names of inputs and outputs have only lower-case letters and underscores.
  void add_output(std::string name, LayerId layer);

  /// What an engine trains, if the last layer only decodes and so has no weights.
  Network without_last_layer() const {
    Network shorter = *this;
    shorter.layers_.pop_back();
    shorter.outputs_.clear();
    return shorter;
  }

  /// Glorot's uniform weights, as in Keras.
  Parameters initial_parameters(Random& random) const;

  const std::vector<Layer>& layers() const { return layers_; }
  LayerId last() const { return static_cast<LayerId>(layers_.size()) - 1; }
  Shape shape_of(LayerId layer) const { return layers_.at(layer).out; }
  const std::vector<Port>& inputs() const { return inputs_; }
  const std::vector<Port>& outputs() const { return outputs_; }
  /// What the first layer takes, and what the last one gives.
  Shape input() const { return layers_.front().in; }
  Shape output() const { return layers_.back().out; }

  /// The rows of an image that the network reads.
  Band band() const { return {layers_.front().top, layers_.front().out.height}; }

  std::size_t weight_count() const { return weight_count_; }
  std::size_t statistic_count() const { return statistic_count_; }
  /// The numbers that all layers give together, for one input.
  std::size_t value_count() const;
  /// The multiplications of the convolution and dense layers, for one input.
  std::int64_t macs() const;

 private:
  const Layer& readable(LayerId source) const;
  /// A layer of this kind with its source's shape.
  Layer following(LayerId source, Layer::Kind kind) const;
  Layer strided(LayerId source, Layer::Kind kind, int kernel, int stride) const;
  LayerId append(Layer layer);
  LayerId append_input(std::string name, Layer layer);
  LayerId append_pair(Layer::Kind kind, LayerId first, LayerId second);
  void check_new_name(const std::string& name) const;

  std::vector<Layer> layers_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::size_t weight_count_ = 0;
  std::size_t statistic_count_ = 0;
};

}  // namespace brood::nn
