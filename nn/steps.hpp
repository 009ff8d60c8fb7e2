// A network as a device runs it. The input's scale, biases, batch norms and ReLUs are folded into
// the layers beside them. The quantiser and the exporters for C and TFLite all start from these
// steps.
#pragma once

#include <optional>

#include "nn/export/folding.hpp"

namespace brood::nn {

/// A step's place among the steps.
using StepId = int;

struct Step {
  /// The weights and the bias of a linear step. The model must be that of the steps.
  Block block(const Model& model) const;
  bool pools() const { return layer.finish.pooling != Pooling::none; }

  /// An `image` gives raw pixels. A `finish` is either a pooling or an activation that is no clip.
  /// The `elements` of a `gather` name steps.
  Layer layer;
  std::vector<StepId> sources = {};
  /// Ends a linear step or a sum: `linear`, `relu`, or `hard_sigmoid` for a clip to 0..1.
  Activation clip = Activation::linear;
  /// A depthwise convolution of one tap, which only holds factors and offsets that fit no other
  /// step.
  bool only_maps = false;
  /// The layers whose factors and offsets are folded into a linear step.
  std::vector<LayerId> maps_before = {};
  std::vector<LayerId> maps_after = {};
};

struct Steps {
  explicit Steps(const Network& network);

  const Step& operator[](StepId id) const { return all[id]; }
  StepId size() const { return static_cast<StepId>(all.size()); }
  bool decodes_boxes() const { return decoding && decoding->kind == Layer::Kind::boxes; }

  std::vector<Step> all;
  /// The step that each of the network's outputs reads.
  std::vector<StepId> outputs;
  /// A softmax, boxes or an activation that ends an image model with one output. It is always
  /// computed in floats, from the values of that output's step.
  std::optional<Layer> decoding;
};

}  // namespace brood::nn
