// In what order exported C computes the rows of its steps, and where in the scratch it keeps them.
//
// Neighbouring steps form a band: they run in turns, a row at a time, and each keeps only the few
// rows that its readers still need. Only a tensor that a later band reads is ever whole.
#pragma once

#include "nn/steps.hpp"

namespace brood::nn::c {

enum class Numbers { floats, int8 };

/// Weights are padded to a multiple of so many outputs, so that every instruction set has whole
/// vectors. So are the channels of floats.
constexpr int widest_vector = 8;
inline int padded(int channels) {
  return (channels + widest_vector - 1) / widest_vector * widest_vector;
}

/// The neighbours in a row of a step's output that are computed together.
int tile_pixels(const Layer& layer, Numbers numbers);

/// The first and the last of some rows. Those of a border are below 0, or from the height on.
struct RowRange {
  int first;
  int last;
};

/// Where a step leaves its rows in the scratch. Sizes count values, which are floats or bytes.
struct Buffer {
  int all_rows() const { return border_before + shape.height + border_after; }
  std::size_t first_pixel() const {
    return offset + static_cast<std::size_t>(border_before) * pitch;
  }

  Shape shape;
  int pitch = 0;
  std::size_t row_pitch = 0;
  /// Rows and columns of zeros, which convolutions read as their padding.
  int border_before = 0;
  int border_after = 0;
  /// It holds so many rows at once, and each new row takes the place of the oldest.
  int rows = 1;
  std::size_t offset = 0;
};

/// The steps are followed by one more node for each output, which hands its rows to the caller.
using NodeId = int;

struct Plan {
  Plan(const Network& network, Numbers numbers);

  NodeId node_count() const { return steps.size() + static_cast<NodeId>(steps.outputs.size()); }
  std::span<const StepId> sources_of(NodeId node) const;
  /// The rows of its sources that a node reads for row `y` of its own.
  RowRange rows_read(NodeId node, int y) const;

  Steps steps;
  Numbers numbers;
  std::vector<Buffer> buffers;  // For each node. That of an output holds nothing.
  /// Each entry stands for a node's next row, from the top of its border on.
  std::vector<NodeId> order;
  /// The buffers are followed by room in which int8 convolutions widen their inputs to 16 bits.
  std::size_t buffer_values = 0;
  std::size_t bytes = 0;
};

}  // namespace brood::nn::c
