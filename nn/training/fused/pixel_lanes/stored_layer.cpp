#include "nn/training/fused/pixel_lanes/stored_layer.hpp"

namespace brood::nn::fused::pixel_lanes {
namespace {

void add_to(Sums& sums, Sums more) {
  sums.plain += more.plain;
  sums.weighted += more.weighted;
}

}  // namespace

StoredLayer::StoredLayer(Layer finish, const Grid& grid, int batch_size, Precision precision,
                         Arena& arena)
    : finish_(std::move(finish)),
      grid_(grid),
      precision_(precision),
      sample_bytes_(grid.size * (precision == Precision::bfloat16 ? 2 : sizeof(float))),
      channel_bytes_(batch_size * sample_bytes_),
      channels_(finish_.out.channels),
      values_(static_cast<std::byte*>(arena.allocate(channels_.size() * channel_bytes_))),
      gradients_(static_cast<std::byte*>(arena.allocate(channels_.size() * channel_bytes_))) {}

StoredPlane StoredLayer::plane_in(std::byte* bytes, Part part) const {
  const auto start_of = [&](int channel, int sample) {
    return bytes + channel * channel_bytes_ + sample * sample_bytes_;
  };
  return {.values = start_of(part.channel, part.first_sample),
          .precision = precision_,
          .next = part.channel + 1 < finish_.out.channels
                      ? start_of(part.channel + 1, part.first_sample)
                      : start_of(0, part.first_sample + part.samples)};
}

void StoredLayer::store(Part part, const float* plane) {
  Channel& channel = channels_[part.channel];
  // With one of the values taken off, the few digits of a bfloat16 all tell values apart.
  if (part.first_sample == 0)
    channel = {.moments = {.centre = plane[grid_.height / 2 * grid_.pitch + grid_.width / 2]}};
  Moments& moments = channel.moments;
  add_to(moments.sums, kernels_.store_plane({grid_, part.samples}, plane, moments.centre,
                                            plane_in(values_, part)));
  moments.count += static_cast<float>(part.samples * finish_.in.pixels());
}

void StoredLayer::settle(const Engine::Pass& pass) {
  for (int index = 0; Channel& channel : channels_) {
    const Moments& moments = channel.moments;
    channel.affine = ChannelAffine::of(finish_, index++, pass.parameters,
                                       pass.dropout_key ? std::optional(moments) : std::nullopt);
    channel.affine.shift += channel.affine.scale * moments.centre;
    channel.affine.mean -= moments.centre;
  }
}

void StoredLayer::read(Part part, float* plane) {
  kernels_.activate_plane({grid_, part.samples}, channels_[part.channel].affine,
                          finish_.finish.activation, plane_in(values_, part), plane);
}

void StoredLayer::add_gradient(Part part, const float* plane) {
  Channel& channel = channels_[part.channel];
  const bool adds = part.first_sample < channel.samples_with_gradient;
  add_to(
      channel.gradient_sums,
      kernels_.activate_backward({grid_, part.samples}, channel.affine, finish_.finish.activation,
                                 plane_in(values_, part), plane, plane_in(gradients_, part), adds));
  if (!adds) channel.samples_with_gradient += part.samples;
}

void StoredLayer::settle_gradients(int samples, std::span<float> gradients) {
  const auto count = static_cast<float>(samples * finish_.in.pixels());
  for (int index = 0; Channel& channel : channels_) {
    channel.gradient = AffineGradient::of(finish_, index++, channel.affine, channel.gradient_sums,
                                          count, gradients.data() + finish_.first_weight);
  }
}

void StoredLayer::read_gradient(Part part, float* plane) {
  kernels_.affine_backward({grid_, part.samples}, channels_[part.channel].gradient,
                           plane_in(values_, part), plane_in(gradients_, part), plane);
}

}  // namespace brood::nn::fused::pixel_lanes
