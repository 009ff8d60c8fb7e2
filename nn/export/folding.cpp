#include "nn/export/folding.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "common/errors.hpp"
#include "nn/transposed.hpp"

namespace brood::nn {
namespace {

// CompiledNN's depthwise step and poolings work on whole vectors, and the first in one pass over
// its registers.
constexpr int vector_channels = 4;
constexpr int most_depthwise_channels = 56;

/// From [output][rest] to [rest][output].
std::vector<float> outputs_last(const Layer& layer, const Parameters& parameters) {
  const auto weights =
      std::span(parameters.weights).subspan(layer.first_weight, layer.weight_count());
  return transposed(weights, layer.out.channels, weights.size() / layer.out.channels);
}

Block identity(int channels) {
  Block block{.inputs = channels,
              .outputs = channels,
              .weights = std::vector<float>(static_cast<std::size_t>(channels) * channels),
              .bias = std::vector<float>(channels)};
  for (int i = 0; i < channels; ++i) block.weight(0, i, i) = 1;
  return block;
}

/// Adds zeros to each run of `length` values, up to `wanted`.
std::vector<float> padded(const std::vector<float>& values, std::size_t length,
                          std::size_t wanted) {
  std::vector<float> result(values.size() / length * wanted);
  for (std::size_t i = 0; i < values.size(); ++i)
    result[i / length * wanted + i % length] = values[i];
  return result;
}

/// Adds channels between two blocks that the second ignores.
void fill_vector(Block& block, Block& next) {
  const std::size_t had = block.outputs;
  const int wanted = (block.outputs + vector_channels - 1) / vector_channels * vector_channels;
  block.weights = padded(block.weights, had, wanted);
  block.bias = padded(block.bias, had, wanted);
  next.depthwise = padded(next.depthwise, had, wanted);
  next.weights =
      padded(next.weights, had * next.outputs, static_cast<std::size_t>(wanted) * next.outputs);
  block.outputs = next.inputs = wanted;
}

void make_inseparable(Block& block) {
  const std::vector<float> pointwise = std::exchange(block.weights, {});
  const std::vector<float> depthwise = std::exchange(block.depthwise, {});
  block.taps = block.kernel * block.kernel;
  for (std::size_t i = 0; i < depthwise.size(); ++i) {
    for (int output = 0; output < block.outputs; ++output)
      block.weights.push_back(depthwise[i] * pointwise[i % block.inputs * block.outputs + output]);
  }
}

/// Folds each layer into the last block where that is exact, and otherwise into a new one.
class Folder {
 public:
  explicit Folder(const Model& model)
      : parameters_(model.parameters),
        pending_(ChannelMap(model.network.input().channels, input_scale)) {
    const std::vector<Layer>& layers = model.network.layers();
    for (std::size_t i = 1; i < layers.size(); ++i) {
      const Layer& layer = layers[i];
      switch (layer.kind) {
        case Layer::Kind::depthwise: {
          const bool is_separable = i + 1 < layers.size() && is_pointwise(layers[i + 1]);
          add_separable(layer, is_separable ? Block::of(layers[++i], parameters_)
                                            : identity(layer.out.channels));
          break;
        }
        case Layer::Kind::convolution:
        case Layer::Kind::dense:
          add(Block::of(layer, parameters_));
          break;
        case Layer::Kind::softmax:
          linear_block(layer).softmax = true;
          break;
        case Layer::Kind::finish:
          add_finish(layer);
          break;
        case Layer::Kind::image:
        case Layer::Kind::add:
        case Layer::Kind::upsample:
        case Layer::Kind::boxes:
        case Layer::Kind::values:
        case Layer::Kind::state:
        case Layer::Kind::scale:
        case Layer::Kind::subtract:
        case Layer::Kind::multiply:
        case Layer::Kind::fill:
        case Layer::Kind::mask:
        case Layer::Kind::gather:
          throw Error("a layer of the kind {} cannot be folded into a chain",
                      Layer::name_of(layer.kind));
      }
    }
    if (pending_) linear_block(layers.back());
  }

  std::vector<Block> blocks() && { return std::move(blocks_); }

 private:
  static bool is_pointwise(const Layer& layer) {
    return layer.kind == Layer::Kind::convolution && layer.kernel == 1 && layer.stride == 1;
  }

  bool ends_linear() const {
    return !pending_ && blocks_.back().activation == Activation::linear &&
           blocks_.back().pooling == Pooling::none && !blocks_.back().softmax;
  }

  void add(Block block) {
    if (const auto map = std::exchange(pending_, std::nullopt)) block.fold_before(*map);
    blocks_.push_back(std::move(block));
  }

  void add_separable(const Layer& depthwise, Block pointwise) {
    pointwise.kernel = depthwise.kernel;
    pointwise.stride = depthwise.stride;
    pointwise.depthwise = outputs_last(depthwise, parameters_);
    add(std::move(pointwise));
  }

  /// A last block with nothing after its bias, for `layer` to go on from.
  Block& linear_block(const Layer& layer) {
    if (!ends_linear()) {
      add(identity(layer.out.channels));
      blocks_.back().dense = layer.flat;
    }
    return blocks_.back();
  }

  void add_finish(const Layer& layer) {
    const Finish& finish = layer.finish;
    const bool only_maps =
        finish.activation == Activation::linear && finish.pooling == Pooling::none;
    if (only_maps && finish.affine == Affine::none) return;
    if (only_maps && layer.flat && !pending_ && !ends_linear()) {
      pending_ = folded_map(layer, parameters_);
      return;
    }
    Block& block = linear_block(layer);
    block.fold_after(folded_map(layer, parameters_));
    block.activation = finish.activation;
    block.pooling = finish.pooling;
  }

  const Parameters& parameters_;
  std::vector<Block> blocks_;
  std::optional<ChannelMap> pending_;  // For the inputs of the next block.
};

}  // namespace

ChannelMap folded_map(const Layer& layer, const Parameters& parameters) {
  ChannelMap map = ChannelMap::of(layer, parameters);
  if (layer.finish.activation == Activation::hard_sigmoid) {
    for (float& factor : map.factors) factor *= 0.2F;
    for (float& offset : map.offsets) offset = 0.2F * offset + 0.5F;
  }
  return map;
}

Block Block::of(const Layer& layer, const Parameters& parameters) {
  return {.dense = layer.kind == Layer::Kind::dense,
          .kernel = layer.kernel,
          .stride = layer.stride,
          .taps = layer.taps(),
          .inputs = layer.in.channels,
          .outputs = layer.out.channels,
          .weights = outputs_last(layer, parameters),
          .bias = std::vector<float>(layer.out.channels)};
}

void Block::fold_before(const ChannelMap& map) {
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t input = i / outputs % inputs;
    bias[i % outputs] += map.offsets[input] * weights[i];
    weights[i] *= map.factors[input];
  }
}

void Block::fold_after(const ChannelMap& map) {
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] *= map.factors[i % outputs];
  for (int i = 0; i < outputs; ++i) bias[i] = bias[i] * map.factors[i] + map.offsets[i];
}

std::vector<Block> fold(const Model& model) { return Folder(model).blocks(); }

void suit_compiled_nn(std::vector<Block>& blocks) {
  bool has_averaged = false;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    // Its second average pooling would use a constant that it never loaded.
    if (blocks[i].pooling == Pooling::average && std::exchange(has_averaged, true)) {
      Block mean = identity(blocks[i].outputs);
      mean.kernel = mean.stride = 2;
      mean.pads = false;
      mean.depthwise.assign(4UL * mean.inputs, 0.25F);
      blocks[i].pooling = Pooling::none;
      blocks.insert(blocks.begin() + static_cast<std::ptrdiff_t>(i) + 1, std::move(mean));
    }
    Block& block = blocks[i];
    if (!block.depthwise.empty() &&
        (block.inputs % vector_channels != 0 || block.inputs > most_depthwise_channels))
      make_inseparable(block);
    if (i + 1 < blocks.size() &&
        (block.pooling != Pooling::none || !blocks[i + 1].depthwise.empty()))
      fill_vector(block, blocks[i + 1]);
  }
}

}  // namespace brood::nn
