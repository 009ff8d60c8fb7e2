// The hand-made networks that a search for a frame detector starts from, fitted to the data.
#pragma once

#include "tasks/images/frame_detector/traits.hpp"
#include "tasks/images/genome/genome.hpp"

namespace brood::frames {

constexpr int least_input_width = 32;
constexpr int max_crop_side = 16 * images::max_frame_stride;

/// What the first genomes are made to suit.
struct Conditions {
  Shape frame;  // As stored.
  std::int64_t max_macs;
  double most_pixels = HUGE_VAL;  // Of their input, where RAM is short.
  Traits traits = {};
  std::optional<bool> mirror = {};  // These two are set where the user has decided.
  std::optional<Shape> input = {};
};

/// The likeliest comes first. Their widths are still to be scaled to the limit.
std::vector<images::ImageGenome> hand_made_genomes(const Conditions& conditions);

/// Gives the genome the input that the user asks for, the data's band, and no distortion that would
/// change a class.
void adapt(images::ImageGenome& genome, const Conditions& conditions);

/// Also sets the batch to suit the crops.
void set_crop(images::FrameGenes& genes, int width, int height);

inline images::Convolution full(int filters, int stride) {
  return {.filters = filters, .stride = stride, .batch_norm = true};
}

inline images::Convolution separable(int filters, int stride = 1) {
  return {.separable = true, .filters = filters, .stride = stride, .batch_norm = true};
}

}  // namespace brood::frames
