#include "tasks/images/genome/breeder.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "common/errors.hpp"

namespace brood::images {
namespace {

/// However high the limit, first networks stay below this for each pixel, as they train slowly.
constexpr double most_macs_at_birth = 500;
constexpr std::size_t max_denses = 12;

/// Those of the convolutions, joins included, from the first on.
std::vector<int*> filters_in(ImageGenome& genome) {
  std::vector<int*> filters;
  filters.reserve(genome.convolutions.size());
  for (Convolution& layer : genome.convolutions) filters.push_back(&layer.filters);
  if (genome.frames) {
    for (Convolution& layer : genome.frames->joins) filters.push_back(&layer.filters);
  }
  return filters;
}

/// The geometric mean of its convolutions' widths. Very narrow networks learn quickly and then no
/// more, so short trainings alone would lead a search to them.
double usual_width(const ImageGenome& genome) {
  double logarithms = 0;
  for (const Convolution& layer : genome.convolutions) logarithms += std::log(layer.filters);
  return std::exp(logarithms / static_cast<double>(genome.convolutions.size()));
}

}  // namespace

Breeder::Breeder(Breeding breeding) : breeding_(std::move(breeding)) {
  const ImageGenome smallest = with_smallest_layers({});
  if (macs_of(smallest) > static_cast<double>(breeding_.max_macs)) {
    throw LimitTooLow("max_macs is {}, but the smallest network for these images needs {}",
                      breeding_.max_macs, macs_of(smallest));
  }
  if (const auto excess =
          breeding_.memory.excess_of(smallest.decoding_network(breeding_.image, breeding_.outputs)))
    throw LimitTooLow("the smallest network for these images needs {}", *excess);
  if (!breeding_.scales_widths) return;
  Random random(1);
  std::array<double, 9> widths{};
  for (double& width : widths) width = usual_width(draw(random));
  std::ranges::sort(widths);
  least_width_ = 0.85 * widths[widths.size() / 2];
}

ImageGenome Breeder::random(Random& random) const {
  for (int tries = 0; tries < 2000; ++tries) {
    if (ImageGenome genome = draw(random); allows(genome)) return genome;
  }
  return mutate(with_smallest_layers(draw(random)), 10, random);
}

ImageGenome Breeder::mutate(ImageGenome genome, int mutations, Random& random) const {
  for (int tries = 20 * mutations; mutations > 0 && tries > 0; --tries) {
    ImageGenome changed = genome;
    breeding_.mutate(changed, random);
    if (breeding_.scales_widths) {
      changed = widened(std::move(changed), 1);
      // Near the limit, what one layer gains the others must give up.
      if (!changed.obstacle(breeding_.image) && !allows(changed))
        changed = resized(changed, static_cast<double>(breeding_.max_macs));
      // And what one gives up, the others gain.
      if (allows(changed) && macs_of(changed) < 0.85 * macs_of(genome))
        changed = resized(changed, macs_of(genome));
    }
    if (!allows(changed) || changed == genome) continue;
    if (usual_width(changed) < std::min(usual_width(genome), least_width_)) continue;
    genome = std::move(changed);
    --mutations;
  }
  return genome;
}

ImageGenome Breeder::cross(const ImageGenome& first, const ImageGenome& second,
                           Random& random) const {
  const auto parent = [&]() -> const ImageGenome& { return random.chance(0.5) ? first : second; };
  ImageGenome child = first;  // Whose weights it starts from.
  child.denses = parent().denses;
  child.final_activation = parent().final_activation;
  child.final_batch_norm = parent().final_batch_norm;
  child.optimizer = parent().optimizer;
  child.learning_rate = parent().learning_rate;
  child.rate_factor = parent().rate_factor;
  child.epochs = parent().epochs;
  child.recipe = parent().recipe;
  if (!allows(child)) child.denses = first.denses;
  return child;
}

ImageGenome Breeder::resized(const ImageGenome& genome, double macs) const {
  double within = 1.0 / breeding_.max_width;
  double beyond = breeding_.max_width;
  for (int step = 0; step < 12; ++step) {
    const double factor = std::sqrt(within * beyond);
    (fits(widened(genome, factor), macs) ? within : beyond) = factor;
  }
  // Rounding leaves some of the budget, which goes to the layers in turn.
  ImageGenome result = widened(genome, within);
  const std::vector<int*> all_filters = filters_in(result);
  for (bool grew = true; std::exchange(grew, false);) {
    for (int* filters : all_filters | std::views::reverse) {
      *filters += breeding_.width_step;
      if (*filters <= breeding_.max_width && fits(result, macs)) {
        grew = true;
      } else {
        *filters -= breeding_.width_step;
      }
    }
  }
  return result;
}

ImageGenome Breeder::beyond_limits(const ImageGenome& genome, double factor) const {
  Breeder unlimited = *this;
  unlimited.breeding_.max_width *= 4;
  unlimited.breeding_.memory = {};
  return unlimited.resized(genome, factor * macs_of(genome));
}

bool Breeder::allows(const ImageGenome& genome) const {
  return !genome.convolutions.empty() && genome.convolutions.size() <= breeding_.max_convolutions &&
         genome.denses.size() <= max_denses && !genome.obstacle(breeding_.image) &&
         breeding_.allows(genome) && fits(genome, static_cast<double>(breeding_.max_macs));
}

bool Breeder::fits(const ImageGenome& genome, double macs) const {
  const nn::Network network = genome.decoding_network(breeding_.image, breeding_.outputs);
  return static_cast<double>(network.macs()) <= macs && !breeding_.memory.excess_of(network);
}

double Breeder::macs_of(const ImageGenome& genome) const {
  return static_cast<double>(genome.decoding_network(breeding_.image, breeding_.outputs).macs());
}

double Breeder::macs_at_birth() const {
  return std::min(static_cast<double>(breeding_.max_macs),
                  most_macs_at_birth * breeding_.image.pixels());
}

/// Most are near the limit, where the best will be. The others fill the Pareto front.
ImageGenome Breeder::draw(Random& random) const {
  ImageGenome genome = breeding_.draw(random);
  if (!breeding_.scales_widths || genome.obstacle(breeding_.image)) return genome;
  const double share = random.chance(0.8) ? random.uniform(0.92, 1) : random.log_uniform(0.1, 0.8);
  genome = resized(genome, share * macs_at_birth());
  for (int rivals = breeding_.rivals_at_birth; rivals > 0; --rivals) {
    ImageGenome rival = breeding_.draw(random);
    if (rival.obstacle(breeding_.image)) continue;
    rival = resized(rival, share * macs_at_birth());
    if (allows(rival) && (!allows(genome) || usual_width(rival) > usual_width(genome)))
      genome = rival;
  }
  return genome;
}

ImageGenome Breeder::widened(ImageGenome genome, double factor) const {
  const int step = breeding_.width_step;
  const auto widen = [&](int& width) {
    const int rounded = step * static_cast<int>(std::lround(factor * width / step));
    width = std::clamp(rounded, std::max(min_width, step), breeding_.max_width);
  };
  for (int* filters : filters_in(genome)) widen(*filters);
  for (Dense& layer : genome.denses) widen(layer.units);
  return genome;
}

ImageGenome Breeder::with_smallest_layers(ImageGenome genome) const {
  if (breeding_.make_smallest) {
    breeding_.make_smallest(genome);
    return genome;
  }
  const Convolution quarter{.stride = 2, .pooling = nn::Pooling::maximum};
  genome.convolutions = {quarter, quarter};
  if (genome.obstacle(breeding_.image)) genome.convolutions = {{.stride = 2}};
  genome.denses = {Dense{}};
  return genome;
}

}  // namespace brood::images
