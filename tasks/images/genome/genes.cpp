#include <algorithm>

#include "tasks/images/genome/genes.hpp"

namespace brood::images {
namespace {

constexpr std::array optimizers{nn::Optimizer::adam, nn::Optimizer::nadam};
constexpr double least_augmentation = 0.5;
constexpr std::size_t max_drawn_depth = 12;

/// The breeder brings it back within its own limits.
int other_width(int width, Random& random) {
  const int step = random.between(1, std::max(1, width / 2));
  return std::max(min_width, random.chance(0.5) ? width + step : width - step);
}

Convolution likely_convolution(int filters, bool halves, Random& random,
                               double chance_to_pool = 0.2) {
  Convolution layer{.separable = random.chance(0.85),
                    .filters = filters,
                    .kernel = random.chance(0.92) ? 3 : 5,
                    .batch_norm = true};
  if (halves && !random.chance(chance_to_pool)) {
    layer.stride = 2;
  } else if (halves) {
    layer.pooling = nn::Pooling::maximum;
  }
  return layer;
}

Dense likely_dense(Random& random) { return {.units = random.between(8, 48), .batch_norm = true}; }

/// Halves the image in the other way, if it does at all.
void swap_stride_and_pooling(Convolution& layer) {
  const bool pooled = layer.pooling != nn::Pooling::none;
  layer.pooling = layer.stride == 2 ? nn::Pooling::maximum : nn::Pooling::none;
  layer.stride = pooled ? 2 : 1;
}

void nudge_dense(Dense& layer, Random& random) {
  apply_one({{3, [&] { layer.units = other_width(layer.units, random); }},
             {0.5, [&] { layer.batch_norm = !layer.batch_norm; }},
             {0.5, [&] { layer.dropout = near_dropout(layer.dropout, random); }}},
            random);
}

}  // namespace

void nudge_convolution(Convolution& layer, Random& random) {
  apply_one({{4, [&] { layer.filters = other_width(layer.filters, random); }},
             {1, [&] { layer.separable = !layer.separable; }},
             {1, [&] { layer.kernel = layer.kernel == 3 ? 5 : 3; }},
             {1.5, [&] { swap_stride_and_pooling(layer); }},
             {0.5, [&] { layer.stride = 3 - layer.stride; }},
             {0.3, [&] { layer.dropout = near_dropout(layer.dropout, random); }}},
            random);
}

void insert_convolution(std::vector<Convolution>& layers, Random& random) {
  const auto before = any_in(layers, random);
  layers.insert(before + 1, likely_convolution(before->filters, random.chance(0.15), random));
}

void nudge_training(ImageGenome& genome, Random& random) {
  Recipe& recipe = genome.recipe ? *genome.recipe : genome.recipe.emplace();
  const auto nudge = [&](double& share, double least) {
    share = std::clamp(share + random.uniform(-0.2, 0.2), least, 1.0);
  };
  apply_one(
      {{2, [&] { genome.learning_rate = near(genome.learning_rate, 0.2, random); }},
       {1, [&] { recipe.weight_decay = near(recipe.weight_decay, 0.5, random); }},
       {1, [&] { nudge(recipe.augmentation, least_augmentation); }},
       {1, [&] { nudge(recipe.balance, 0); }},
       {1,
        [&] { recipe.mining = std::clamp(recipe.mining + random.uniform(-0.2, 0.2), 0.0, 0.7); }},
       {0.5, [&] { genome.optimizer = random.pick(optimizers); }}},
      random);
}

ImageGenome draw_stack(int side, Random& random) {
  ImageGenome genome{.optimizer = random.pick(optimizers),
                     .learning_rate = random.log_uniform(0.025, 0.06),
                     .recipe = Recipe{.augmentation = random.uniform(0.7, 1),
                                      .weight_decay = random.log_uniform(0.04, 0.08),
                                      .balance = random.uniform(0.2, 0.7),
                                      .warmup = 0.02,
                                      .muon = true,
                                      .accumulation = 4,
                                      .mining = random.uniform(0.2, 0.6)}};
  const int last_side = random.chance(0.9) ? 2 : 4;
  double filters = 5;
  do {
    // A layer that keeps the size is dear at first, but pooling the second one is worth its price.
    const std::size_t depth = genome.convolutions.size();
    const bool halves = depth < 2 || random.chance(0.8);
    genome.convolutions.push_back(
        likely_convolution(static_cast<int>(filters), halves, random, depth == 1 ? 0.75 : 0.15));
    if (halves) side = (side + 1) / 2;
    if (halves) filters = std::min<double>(max_stack_width, filters * random.uniform(1.5, 2.4));
  } while (side > last_side && genome.convolutions.size() < max_drawn_depth);
  genome.convolutions.front().separable = false;
  if (random.chance(0.3)) genome.denses.push_back(likely_dense(random));
  return genome;
}

void mutate_stack(ImageGenome& genome, Random& random) {
  auto& convolutions = genome.convolutions;
  auto& denses = genome.denses;
  const double with_dense = denses.empty() ? 0 : 1;
  apply_one({{6, [&] { nudge_convolution(*any_in(convolutions, random), random); }},
             {1, [&] { insert_convolution(convolutions, random); }},
             {0.7, [&] { convolutions.erase(any_in(convolutions, random)); }},
             {0.4, [&] { insert_anywhere(denses, likely_dense(random), random); }},
             {0.5 * with_dense, [&] { denses.erase(any_in(denses, random)); }},
             {with_dense, [&] { nudge_dense(*any_in(denses, random), random); }},
             {2, [&] { nudge_training(genome, random); }}},
            random);
}

}  // namespace brood::images
