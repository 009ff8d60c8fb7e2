#include "tasks/images/genome/genome.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "tasks/images/genome/gene_names.hpp"

namespace brood::images {
namespace {

/// DiTEF builds no dropout layer for a rate of 0.01 or less.
float dropout_of(double gene) { return gene > 0.01 ? static_cast<float>(gene) : 0; }

std::string dropout_details(double gene) {
  return dropout_of(gene) > 0 ? fmt::format(", dropout {:.2f}", gene) : "";
}

std::string details_of(const Convolution& layer) {
  std::string text = fmt::format("{0} of {1}x{1}", layer.filters, layer.kernel);
  if (layer.stride > 1) text += fmt::format(", stride {}", layer.stride);
  if (layer.batch_norm) text += ", batch norm";
  text += fmt::format(", {}", name_in(activation_names, layer.activation));
  if (layer.pooling != nn::Pooling::none)
    text += fmt::format(", {} pooling", name_in(pooling_names, layer.pooling));
  return text + dropout_details(layer.dropout);
}

std::string details_of(const Dense& layer) {
  return fmt::format("{}, {}{}{}", layer.units, name_in(activation_names, layer.activation),
                     layer.batch_norm ? ", batch norm" : "", dropout_details(layer.dropout));
}

std::string details_of_image(const nn::Layer& image) {
  const char* const colours = image.in.channels == 1 ? "gray" : "colour";
  if (!image.has_band()) return colours;
  return fmt::format("{}, rows {} to {} of {}", colours, image.top,
                     image.top + image.out.height - 1, image.in.height);
}

int deepest_stride(const ImageGenome& genome) {
  int stride = 1;
  for (const Convolution& layer : genome.convolutions)
    stride = std::min(stride * layer.reduction(), 1 << 20);
  return stride;
}

/// A pooling would drop the last row or column, which a join needs.
bool pools_odd_side(const ImageGenome& genome, int side) {
  for (const Convolution& layer : genome.convolutions) {
    if (layer.pooling != nn::Pooling::none && side % 2 != 0) return true;
    side = (side + layer.reduction() - 1) / layer.reduction();
  }
  return false;
}

/// Builds a genome's network, and a table of its layers if one is wanted.
class NetworkBuilder {
 public:
  NetworkBuilder(const ImageGenome& genome, Shape input, nn::Band band, const Outputs& outputs,
                 Json* table = nullptr)
      : table_(table) {
    if (const auto obstacle = genome.obstacle(input))
      throw Misuse("the genome does not fit {}x{} pixels: {}", input.width, input.height,
                   *obstacle);
    if (genome.frames.has_value() != (outputs.decoding == Decoding::boxes))
      throw Misuse("a genome needs the key frames for whole frames, and must lack it otherwise");
    network.image(input, band);
    note("input", [&] { return details_of_image(network.layers().front()); });
    std::vector<nn::LayerId> before_halving;
    for (const Convolution& layer : genome.convolutions) {
      if (layer.reduction() > 1) before_halving.push_back(network.last());
      append(layer);
    }
    if (genome.frames) {
      for (const Convolution& layer : genome.frames->joins) {
        join(before_halving.back());
        before_halving.pop_back();
        append(layer);
      }
      append_cells(outputs);
    } else {
      append_denses(genome, outputs);
    }
  }

  nn::Network network;

 private:
  void append(const Convolution& layer) {
    if (layer.separable) {
      network.convolve(network.convolve_depthwise(network.last(), layer.kernel, layer.stride),
                       layer.filters, 1, 1);
    } else {
      network.convolve(network.last(), layer.filters, layer.kernel, layer.stride);
    }
    network.finish(network.last(),
                   {.affine = layer.batch_norm ? nn::Affine::batch_norm : nn::Affine::none,
                    .activation = layer.activation,
                    .pooling = layer.pooling,
                    .dropout = dropout_of(layer.dropout)});
    note(layer.separable ? "separable" : "convolution", [&] { return details_of(layer); });
  }

  void append(const Dense& layer) {
    const float dropout = dropout_of(layer.dropout);
    network.finish(network.dense(network.last(), layer.units),
                   {.affine = nn::Affine::bias,
                    .activation = layer.activation,
                    .dropout = layer.batch_norm ? 0 : dropout});
    if (layer.batch_norm)
      network.finish(network.last(), {.affine = nn::Affine::batch_norm, .dropout = dropout});
  }

  void append_denses(const ImageGenome& genome, const Outputs& outputs) {
    for (const Dense& layer : genome.denses) {
      append(layer);
      note("dense", [&] { return details_of(layer); });
    }
    const bool decodes = outputs.decoding != Decoding::none;
    const Dense last{.units = outputs.count,
                     .activation = decodes ? nn::Activation::linear : genome.final_activation,
                     .batch_norm = genome.final_batch_norm};
    append(last);
    note("output", [&] {
      return decodes ? fmt::format("{}, {}{}", last.units, last.batch_norm ? "batch norm, " : "",
                                   name_in(decoding_names, outputs.decoding))
                     : details_of(last);
    });
  }

  void join(nn::LayerId finer) {
    const Shape shape = network.shape_of(finer);
    const nn::LayerId narrowed = network.finish(
        network.convolve(network.last(), shape.channels, 1, 1), {.affine = nn::Affine::batch_norm});
    network.add(network.upsample(narrowed, shape), finer);
    note("join", [&] {
      return fmt::format("{} of 1x1, batch norm, upsampled, added to the {}x{} layer",
                         shape.channels, shape.height, shape.width);
    });
  }

  void append_cells(const Outputs& outputs) {
    network.finish(network.convolve(network.last(), outputs.count, 1, 1),
                   {.affine = nn::Affine::bias});
    note("output", [] { return "1x1, to a box and each class's score"; });
  }

  /// A row for all that was added since the last one.
  void note(std::string_view name, const auto& details) {
    if (table_ == nullptr) return;
    const auto [height, width, channels] = network.output();
    table_->push_back({{"name", name},
                       {"details", details()},
                       {"shape", {height, width, channels}},
                       {"macs", network.macs() - noted_macs_},
                       {"weights", network.weight_count() - noted_weights_}});
    noted_macs_ = network.macs();
    noted_weights_ = network.weight_count();
  }

  Json* table_;
  std::int64_t noted_macs_ = 0;
  std::size_t noted_weights_ = 0;
};

}  // namespace

std::optional<std::string_view> ImageGenome::obstacle(Shape image) const {
  if (!frames) {
    int side = std::min(image.height, image.width);
    for (const Convolution& layer : convolutions)
      side = (side + layer.stride - 1) / layer.stride / (layer.reduction() / layer.stride);
    if (side == 0) return "its strides and poolings leave nothing";
    return std::nullopt;
  }
  if (!denses.empty() || final_batch_norm)
    return "a network for whole frames has no dense layer and no final batch norm";
  if (std::ranges::count(convolutions, 4, &Convolution::reduction) > 0)
    return "a layer has both a stride and a pooling";
  if (std::ranges::count(frames->joins, 1, &Convolution::reduction) != std::ssize(frames->joins))
    return "a join has a stride or a pooling";
  if (deepest_stride(*this) > max_frame_stride) return "it halves the frame more than 5 times";
  if (frames->joins.size() > 4 || output_stride() < 2)
    return "it must halve the frame more often than it joins";
  if (!frames->input_height) return std::nullopt;
  for (const int side : {frames->input_width, *frames->input_height}) {
    if (side % output_stride() != 0) return "whole cells do not cover its input";
    if (pools_odd_side(*this, side)) return "it pools an odd number of rows or columns";
  }
  return std::nullopt;
}

Shape ImageGenome::input_for(Shape image) const {
  if (!frames) return image;
  const int channels = frames->gray ? 1 : image.channels;
  if (frames->input_height) return {*frames->input_height, frames->input_width, channels};
  // With whole cells at every resolution, the padding is the same as in a crop.
  const int stride = deepest_stride(*this);
  const auto whole_cells = [&](double side) {
    return std::max(1, static_cast<int>(std::lround(side / stride))) * stride;
  };
  return {.height = whole_cells(1.0 * frames->input_width * image.height / image.width),
          .width = whole_cells(frames->input_width),
          .channels = channels};
}

nn::Band ImageGenome::band_in(Shape input) const {
  if (!frames) return {.height = input.height};
  const auto pools = [](const Convolution& layer) { return layer.pooling != nn::Pooling::none; };
  // A pooling must not meet an odd number of rows. A genome may also have an obstacle still.
  const int step = std::ranges::any_of(convolutions, pools) ? deepest_stride(*this)
                                                            : std::max(output_stride(), 1);
  const double steps = 1.0 * input.height / step;
  const int top = step * static_cast<int>(frames->band.top * steps);
  const int bottom = step * static_cast<int>(std::ceil(frames->band.bottom * steps));
  return {.top = top, .height = std::min(bottom, input.height) - top};
}

Shape ImageGenome::crop_for(Shape input) const {
  const FrameGenes genes = frames.value_or(FrameGenes());
  // A crop lacks what the band lacks of a whole cell, so that both are padded alike.
  const int stride = deepest_stride(*this);
  const auto lack = [&](int side) { return (stride - side % stride) % stride; };
  return {.height = genes.crop_height.value_or(genes.crop) - lack(band_in(input).height),
          .width = genes.crop - lack(input.width),
          .channels = input.channels};
}

int ImageGenome::output_stride() const {
  return deepest_stride(*this) >> (frames ? frames->joins.size() : 0);
}

nn::Network ImageGenome::network(Shape sample, const Outputs& outputs) const {
  return NetworkBuilder(*this, sample, {.height = sample.height}, outputs).network;
}

nn::Network ImageGenome::decoding_network(Shape image, const Outputs& outputs) const {
  const Shape input = input_for(image);
  nn::Network built = NetworkBuilder(*this, input, band_in(input), outputs).network;
  if (outputs.decoding == Decoding::sigmoid)
    built.finish(built.last(), {.activation = nn::Activation::sigmoid});
  if (outputs.decoding == Decoding::softmax) built.softmax(built.last());
  if (outputs.decoding == Decoding::boxes) built.boxes(built.last(), output_stride());
  built.add_output(outputs.name, built.last());
  return built;
}

Json ImageGenome::layers(Shape image, const Outputs& outputs) const {
  Json table = Json::array();
  const Shape input = input_for(image);
  const NetworkBuilder builder(*this, input, band_in(input), outputs, &table);
  return table;
}

}  // namespace brood::images
