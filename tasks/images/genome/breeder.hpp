// Makes, mutates and crosses genomes, all of which fit the images and the limit on cost.
#pragma once

#include <functional>

#include "common/errors.hpp"
#include "common/random.hpp"
#include "tasks/images/genome/genes.hpp"
#include "tasks/images/memory_limits.hpp"

namespace brood::images {

/// A problem's genes, and the limits on them.
struct Breeding {
  Shape image;
  Outputs outputs;
  std::int64_t max_macs = 0;
  std::function<ImageGenome(Random&)> draw = {};
  std::function<void(ImageGenome&, Random&)> mutate = mutate_stack;
  /// Gives a genome the cheapest layers. Empty for two convolutions and a dense layer.
  std::function<void(ImageGenome&)> make_smallest = {};
  /// Changes what the data and the settings dictate in a genome that was bred for others.
  std::function<void(ImageGenome&)> adapt = [](ImageGenome&) {};
  /// Gives a genome's input about that share of its pixels, if the size of the input is free.
  std::function<void(ImageGenome&, double)> shrink_input = [](ImageGenome&, double) {};
  /// Any further rule.
  std::function<bool(const ImageGenome&)> allows = [](const ImageGenome&) { return true; };
  /// Whether the widths of births and mutants are scaled to suit `max_macs`.
  bool scales_widths = true;
  int rivals_at_birth = 2;  // A birth is the widest of so many more draws.
  int width_step = 1;       // Scaled widths are multiples of it.
  int max_width = max_stack_width;
  std::size_t max_convolutions = 12;
  MemoryLimits memory = {};
};

class LimitTooLow : public Misuse {
 public:
  using Misuse::Misuse;
};

class Breeder {
 public:
  /// Throws `LimitTooLow` if not even the smallest network is within the limit.
  explicit Breeder(Breeding breeding);

  ImageGenome random(Random& random) const;
  ImageGenome mutate(ImageGenome genome, int mutations, Random& random) const;
  ImageGenome cross(const ImageGenome& first, const ImageGenome& second, Random& random) const;
  /// With all widths scaled alike, as far up or down as `macs` and the memory allow.
  ImageGenome resized(const ImageGenome& genome, double macs) const;
  /// With about `factor` times the MACs, however wide its layers then are.
  ImageGenome beyond_limits(const ImageGenome& genome, double factor) const;

  bool allows(const ImageGenome& genome) const;
  /// Whether it has at most `macs`, and is within the limits on memory.
  bool fits(const ImageGenome& genome, double macs) const;
  double macs_of(const ImageGenome& genome) const;
  /// The most that a first network has.
  double macs_at_birth() const;
  const Breeding& breeding() const { return breeding_; }

 private:
  ImageGenome draw(Random& random) const;
  ImageGenome widened(ImageGenome genome, double factor) const;
  ImageGenome with_smallest_layers(ImageGenome genome) const;

  Breeding breeding_;
  double least_width_ = 0;  // No mutation narrows a network below it.
};

}  // namespace brood::images
