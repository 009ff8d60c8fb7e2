#include "nn/export/c/plan.hpp"

#include <algorithm>
#include <limits>

#include "nn/export/placement.hpp"

namespace brood::nn::c {
namespace {

/// The loops on bytes load and store up to so many beyond the last that they need.
constexpr std::size_t widest_bytes = 16;

std::size_t rounded_up(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

std::vector<Buffer> unplaced_buffers(const Steps& steps, Numbers numbers) {
  std::vector<Buffer> buffers;
  for (const Step& step : steps.all) {
    const Layer& layer = step.layer;
    const bool is_padded = numbers == Numbers::floats && layer.kind != Layer::Kind::image;
    buffers.push_back(
        {.shape = layer.out, .pitch = is_padded ? padded(layer.out.channels) : layer.out.channels});
    if (layer.kernel == 1) continue;
    Buffer& in = buffers[step.sources.front()];
    for (const int side : {layer.in.height, layer.in.width}) {
      in.border_before = std::max(in.border_before, layer.padding_before(side));
      in.border_after = std::max(in.border_after, layer.padding_after(side));
    }
  }
  for (Buffer& buffer : buffers) {
    const std::size_t pitch = buffer.pitch;
    buffer.row_pitch = (buffer.border_before + buffer.shape.width + buffer.border_after) * pitch;
    // A row that is not made of whole vectors needs room for its last vector.
    if (pitch % widest_vector != 0 ||
        (numbers == Numbers::int8 && buffer.shape.width * pitch % widest_bytes != 0))
      buffer.row_pitch += widest_bytes;
  }
  for (const StepId output : steps.outputs) buffers.push_back({.shape = steps[output].layer.out});
  return buffers;
}

/// What `convolve` in integer_layers.c.in takes for a tile of any step.
std::size_t widened_bytes(const Steps& steps) {
  std::size_t most = widest_bytes;
  for (const Step& step : steps.all) {
    const Layer& layer = step.layer;
    if (layer.kind != Layer::Kind::convolution && layer.kind != Layer::Kind::dense) continue;
    const bool is_dense = layer.kind == Layer::Kind::dense;
    const std::size_t columns = (tile_pixels(layer, Numbers::int8) - 1) * layer.stride +
                                (is_dense ? layer.in.width : layer.kernel);
    most = std::max(most, (is_dense ? layer.in.height : layer.kernel) *
                              rounded_up(columns * layer.in.channels + 1, widest_bytes));
  }
  return most * sizeof(std::int16_t);
}

/// Splits the nodes into the bands that need the least memory.
class Scheduler {
 public:
  explicit Scheduler(Plan& plan)
      : plan_(plan), last_reader_(plan.node_count(), -1), next_row_(plan.node_count()) {
    for (NodeId node = 0; node < plan.node_count(); ++node) {
      for (const StepId source : plan.sources_of(node)) last_reader_[source] = node;
    }
  }

  /// Sets the plan's order, and the rows and places of its buffers.
  void schedule() {
    const std::vector<NodeId> starts = best_starts();
    std::vector<int> band_of;
    for (int band = 0; band + 1 < std::ssize(starts); ++band) {
      run_band(starts[band], starts[band + 1], &plan_.order);
      band_of.resize(starts[band + 1], band);
    }
    std::vector<Tenant> tenants;
    tenants.reserve(plan_.steps.all.size());
    for (StepId id = 0; id < plan_.steps.size(); ++id) {
      tenants.push_back({.size = size_of(id, plan_.buffers[id].rows),
                         .first = band_of[id],
                         .last = band_of[std::max(id, last_reader_[id])]});
    }
    plan_.buffer_values = place_tenants(tenants);
    for (StepId id = 0; id < plan_.steps.size(); ++id)
      plan_.buffers[id].offset = tenants[id].offset;
  }

 private:
  std::size_t size_of(NodeId node, int rows) const {
    return rounded_up(rows * plan_.buffers[node].row_pitch, widest_vector);
  }

  /// A cut pays only where the resolution changes, or between flat steps.
  std::vector<NodeId> possible_starts() const {
    const auto height = [&](NodeId node) { return plan_.buffers[std::max(node, 0)].shape.height; };
    std::vector<NodeId> starts{0};
    for (NodeId node = 1; node < plan_.node_count(); ++node) {
      if (height(node) != height(node - 1) || height(node - 1) != height(node - 2) ||
          height(node) == 1)
        starts.push_back(node);
    }
    starts.push_back(plan_.node_count());
    return starts;
  }

  /// The first node of each band, and then the number of nodes.
  std::vector<NodeId> best_starts() {
    std::vector<NodeId> starts = possible_starts();
    if (plan_.steps[0].layer.kind != Layer::Kind::image) return starts;
    // For each start: the least peak of the bands before it, and where the last of them starts.
    std::vector<std::size_t> peak(starts.size(), std::numeric_limits<std::size_t>::max());
    std::vector<std::size_t> previous(starts.size());
    peak[0] = 0;
    for (std::size_t end = 1; end < starts.size(); ++end) {
      for (std::size_t first = 0; first < end; ++first) {
        const std::size_t whole = whole_values(starts[first], starts[end]);
        if (std::max(peak[first], whole) >= peak[end]) continue;
        const std::size_t own =
            std::max(peak[first], whole + run_band(starts[first], starts[end], nullptr));
        if (own >= peak[end]) continue;
        peak[end] = own;
        previous[end] = first;
      }
    }
    std::vector<NodeId> best{starts.back()};
    for (std::size_t end = starts.size() - 1; end > 0; end = previous[end])
      best.insert(best.begin(), starts[previous[end]]);
    return best;
  }

  /// Of the tensors that come from before a band, or outlast it.
  std::size_t whole_values(NodeId first, NodeId end) const {
    std::size_t values = 0;
    for (NodeId node = 0; node < end; ++node) {
      if (last_reader_[node] >= (node < first ? first : end))
        values += size_of(node, plan_.buffers[node].all_rows());
    }
    return values;
  }

  /// Sets how many rows the band's buffers hold, and gives the values of those that end with it.
  std::size_t run_band(NodeId first, NodeId end, std::vector<NodeId>* order) {
    for (NodeId node = first; node < end; ++node) {
      Buffer& buffer = plan_.buffers[node];
      next_row_[node] = -buffer.border_before;
      buffer.rows = last_reader_[node] >= end ? buffer.all_rows() : 1;
    }
    std::size_t values = 0;
    for (NodeId node = end - 1; node >= first; --node) {
      const Buffer& buffer = plan_.buffers[node];
      if (last_reader_[node] >= end || node >= plan_.steps.size()) {
        compute_up_to(node, buffer.shape.height + buffer.border_after - 1, first, order);
      } else {
        values += size_of(node, buffer.rows);
      }
    }
    return values;
  }

  /// A row is computed only once a reader needs it.
  void compute_up_to(NodeId node, int last_row, NodeId band_start, std::vector<NodeId>* order) {
    for (int& y = next_row_[node]; y <= last_row; ++y) {
      if (y >= 0 && y < plan_.buffers[node].shape.height) {
        const RowRange read = plan_.rows_read(node, y);
        const auto sources = plan_.sources_of(node);
        for (const StepId source : sources) {
          if (source >= band_start) compute_up_to(source, read.last, band_start, order);
        }
        for (const StepId source : sources) {
          int& rows = plan_.buffers[source].rows;
          if (source >= band_start) rows = std::max(rows, next_row_[source] - read.first);
        }
      }
      if (order != nullptr) order->push_back(node);
    }
  }

  Plan& plan_;
  std::vector<NodeId> last_reader_;
  std::vector<int> next_row_;
};

}  // namespace

int tile_pixels(const Layer& layer, Numbers numbers) {
  int most = 6;
  if (numbers == Numbers::int8 && layer.out.channels <= widest_vector) most = 10;
  if (numbers == Numbers::int8 && layer.kind == Layer::Kind::depthwise) most = 5;
  // As few pixels as may be are computed twice.
  const int tiles = (layer.out.width + most - 1) / most;
  return (layer.out.width + tiles - 1) / tiles;
}

Plan::Plan(const Network& network, Numbers numbers)
    : steps(network), numbers(numbers), buffers(unplaced_buffers(steps, numbers)) {
  Scheduler(*this).schedule();
  // Floats start at the first whole vector of the scratch, which is aligned only as malloc does it.
  bytes = numbers == Numbers::int8 ? buffer_values + widened_bytes(steps)
                                   : (buffer_values + widest_vector) * sizeof(float);
}

std::span<const StepId> Plan::sources_of(NodeId node) const {
  if (node < steps.size()) return steps[node].sources;
  return std::span(steps.outputs).subspan(node - steps.size(), 1);
}

RowRange Plan::rows_read(NodeId node, int y) const {
  if (node >= steps.size()) {
    // A cell is a peak or not by its neighbours.
    const int around = steps.decodes_boxes() ? 1 : 0;
    return {std::max(y - around, 0), std::min(y + around, buffers[node].shape.height - 1)};
  }
  const Layer& layer = steps[node].layer;
  if (layer.kind == Layer::Kind::dense) return {0, layer.in.height - 1};
  if (layer.kind == Layer::Kind::upsample) return {y / 2, y / 2};
  if (steps[node].pools()) return {2 * y, 2 * y + 1};
  if (!layer.is_linear()) return {y, y};
  const int top = y * layer.stride - layer.padding_before(layer.in.height);
  return {top, top + layer.kernel - 1};
}

}  // namespace brood::nn::c
