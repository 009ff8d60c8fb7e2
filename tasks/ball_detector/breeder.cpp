#include "tasks/ball_detector/breeder.hpp"

#include <algorithm>
#include <functional>

#include "common/errors.hpp"
#include "tasks/ball_detector/names.hpp"

namespace brood::ball {
namespace {

using nn::Activation;

constexpr int max_width = 128;
constexpr std::size_t max_depth = 12;
constexpr std::array final_activations{Activation::elu, Activation::linear, Activation::relu,
                                       Activation::selu};

template <class Value>
Value any_of(const auto& names, Random& random) {
  return static_cast<Value>(random.below(names.size()));
}

Activation any_activation(Random& random) { return any_of<Activation>(activation_names, random); }

double near(double value, double highest, Random& random) {
  return random.uniform(value / 2, std::min(highest, 2 * value));
}

/// A rate of 0 could never grow by doubling.
double near_dropout(double rate, Random& random) { return near(std::max(rate, 0.01), 0.5, random); }

Convolution ditef_convolution(Random& random) {
  return {.separable = random.chance(0.5),
          .filters = 1 << random.between(0, 7),
          .kernel = random.chance(0.5) ? 3 : 5,
          .stride = random.between(1, 2),
          .batch_norm = random.chance(0.5),
          .activation = any_activation(random),
          .pooling = any_of<nn::Pooling>(pooling_names, random),
          .dropout = random.uniform(0, 0.5)};
}

Dense ditef_dense(Random& random) {
  return {.units = random.between(2, max_width),
          .activation = any_activation(random),
          .batch_norm = random.chance(0.5),
          .dropout = random.uniform(0, 0.5)};
}

Detector ditef_detector(Random& random) {
  Detector detector{.final_activation = random.pick(final_activations),
                    .final_batch_norm = random.chance(0.5),
                    .optimizer = any_of<nn::Optimizer>(optimizer_names, random),
                    .learning_rate = random.uniform(0.001, 0.1),
                    .rate_factor = random.uniform(0.1, 0.8),
                    .epochs = random.between(1, 4)};
  for (int left = random.between(1, 4); left > 0; --left)
    detector.convolutions.push_back(ditef_convolution(random));
  for (int left = random.between(1, 3); left > 0; --left)
    detector.denses.push_back(ditef_dense(random));
  return detector;
}

Activation likely_activation(Random& random) {
  return random.chance(0.85) ? Activation::relu : Activation::elu;
}

Convolution likely_convolution(int filters, bool halves, Random& random) {
  Convolution layer{.separable = random.chance(0.75),
                    .filters = filters,
                    .kernel = random.chance(0.85) ? 3 : 5,
                    .batch_norm = true,
                    .activation = likely_activation(random)};
  if (halves && random.chance(0.6)) {
    layer.stride = 2;
  } else if (halves) {
    layer.pooling = nn::Pooling::maximum;
  }
  return layer;
}

Dense likely_dense(Random& random) {
  return {.units = random.between(8, 48),
          .activation = likely_activation(random),
          .batch_norm = random.chance(0.5)};
}

/// A stack that widens as it halves the patch, down to 4 pixels or 2.
Detector likely_detector(int side, Random& random) {
  constexpr std::array optimizers{nn::Optimizer::adam, nn::Optimizer::nadam,
                                  nn::Optimizer::rmsprop};
  Detector detector{.optimizer = random.pick(optimizers),
                    .learning_rate = random.log_uniform(0.003, 0.02),
                    .epochs = random.between(8, 20),
                    .recipe = Recipe{.augmentation = random.uniform(0.5, 1),
                                     .weight_decay = random.log_uniform(0.003, 0.1)}};
  const int last_side = random.chance(0.7) ? 2 : 4;
  int filters = 1 << random.between(1, 4);
  do {
    const bool halves = detector.convolutions.empty() || random.chance(0.75);
    detector.convolutions.push_back(likely_convolution(filters, halves, random));
    if (halves) side = (side + 1) / 2;
    if (halves && random.chance(0.75)) filters = std::min(max_width, 2 * filters);
  } while (side > last_side && detector.convolutions.size() < max_depth);
  detector.convolutions.front().separable = false;
  if (random.chance(0.4)) detector.denses.push_back(likely_dense(random));
  return detector;
}

void change_convolution(Convolution& layer, Random& random) {
  switch (random.below(8)) {
    case 0:
      layer.separable = !layer.separable;
      break;
    case 1:
      layer.filters =
          std::clamp(random.chance(0.5) ? 2 * layer.filters : layer.filters / 2, 1, max_width);
      break;
    case 2:
      layer.kernel = layer.kernel == 3 ? 5 : 3;
      break;
    case 3:
      layer.activation = any_activation(random);
      break;
    case 4:
      layer.pooling = any_of<nn::Pooling>(pooling_names, random);
      break;
    case 5:
      layer.batch_norm = !layer.batch_norm;
      break;
    case 6:
      layer.dropout = near_dropout(layer.dropout, random);
      break;
    default:
      layer.stride = 3 - layer.stride;
  }
}

void change_dense(Dense& layer, Random& random) {
  switch (random.below(4)) {
    case 0:
      layer.units = std::clamp(random.between(layer.units / 2, 2 * layer.units), 2, max_width);
      break;
    case 1:
      layer.activation = any_activation(random);
      break;
    case 2:
      layer.batch_norm = !layer.batch_norm;
      break;
    default:
      layer.dropout = near_dropout(layer.dropout, random);
  }
}

}  // namespace

Breeder::Breeder(Breeding breeding) : breeding_(breeding) {
  const Detector smallest = with_smallest_layers({});
  if (!allows(smallest)) {
    throw Misuse("max_macs is {}, but the smallest network for these patches needs {}",
                 breeding.max_macs, smallest.network(breeding.input, breeding.role).macs());
  }
}

Detector Breeder::random(Random& random) const {
  for (int tries = 0; tries < 2000; ++tries) {
    if (Detector detector = draw(random); allows(detector)) return detector;
  }
  return mutate(with_smallest_layers(draw(random)), 10, random);
}

Detector Breeder::mutate(Detector detector, int mutations, Random& random) const {
  for (int tries = 20 * mutations; mutations > 0 && tries > 0; --tries) {
    Detector changed = detector;
    mutate_once(changed, random);
    if (!allows(changed)) continue;
    detector = std::move(changed);
    --mutations;
  }
  return detector;
}

Detector Breeder::cross(const Detector& first, const Detector& second, Random& random) const {
  const auto parent = [&]() -> const Detector& { return random.chance(0.5) ? first : second; };
  Detector child{.convolutions = parent().convolutions,
                 .denses = parent().denses,
                 .final_activation = parent().final_activation,
                 .final_batch_norm = parent().final_batch_norm,
                 .optimizer = parent().optimizer,
                 .learning_rate = parent().learning_rate,
                 .rate_factor = parent().rate_factor,
                 .epochs = parent().epochs,
                 .recipe = parent().recipe};
  if (!allows(child)) {
    const Detector& whole = parent();
    child.convolutions = whole.convolutions;
    child.denses = whole.denses;
  }
  return child;
}

bool Breeder::allows(const Detector& detector) const {
  return !detector.convolutions.empty() && detector.convolutions.size() <= max_depth &&
         detector.denses.size() <= max_depth && !(breeding_.as_ditef && detector.denses.empty()) &&
         detector.fits(breeding_.input) &&
         detector.network(breeding_.input, breeding_.role).macs() <= breeding_.max_macs;
}

Detector Breeder::draw(Random& random) const {
  return breeding_.as_ditef
             ? ditef_detector(random)
             : likely_detector(std::min(breeding_.input.height, breeding_.input.width), random);
}

void Breeder::mutate_once(Detector& detector, Random& random) const {
  const bool as_ditef = breeding_.as_ditef;
  auto& convolutions = detector.convolutions;
  auto& denses = detector.denses;
  const auto any_in = [&](auto& layers) {
    return layers.begin() + static_cast<std::ptrdiff_t>(random.below(layers.size()));
  };
  const auto insert = [&](auto& layers, auto layer) {
    layers.insert(layers.begin() + static_cast<std::ptrdiff_t>(random.below(layers.size() + 1)),
                  layer);
  };
  const auto change_epochs = [&] {
    const int step = as_ditef ? 2 : std::max(2, detector.epochs / 2);
    detector.epochs =
        std::clamp(detector.epochs + random.between(-step, step), 1, as_ditef ? 20 : 60);
  };
  const auto add_convolution = [&] {
    const int filters = any_in(convolutions)->filters;
    insert(convolutions, as_ditef ? ditef_convolution(random)
                                  : likely_convolution(filters, random.chance(0.25), random));
  };
  const auto change_recipe = [&] {
    const Recipe old = detector.recipe.value_or(Recipe{});
    detector.recipe = {
        .augmentation = std::clamp(old.augmentation + random.uniform(-0.25, 0.25), 0.0, 1.0),
        .weight_decay = near(old.weight_decay, 0.5, random)};
  };
  const double with_dense = denses.empty() ? 0 : 1;
  // The weights are DiTEF's defaults.
  const std::vector<std::pair<double, std::function<void()>>> mutations{
      {1, change_epochs},
      {0.5, add_convolution},
      {0.5, [&] { convolutions.erase(any_in(convolutions)); }},
      {2, [&] { change_convolution(*any_in(convolutions), random); }},
      {1, [&] { insert(denses, as_ditef ? ditef_dense(random) : likely_dense(random)); }},
      {with_dense, [&] { denses.erase(any_in(denses)); }},
      {with_dense, [&] { change_dense(*any_in(denses), random); }},
      {0.5, [&] { detector.final_activation = random.pick(final_activations); }},
      {0.5, [&] { detector.final_batch_norm = !detector.final_batch_norm; }},
      {1, [&] { detector.optimizer = any_of<nn::Optimizer>(optimizer_names, random); }},
      {1, [&] { detector.learning_rate = near(detector.learning_rate, 1, random); }},
      {detector.recipe ? 0 : 1,
       [&] { detector.rate_factor = near(detector.rate_factor, 1, random); }},
      {detector.recipe ? 1 : 0, change_recipe}};
  std::vector<double> weights;
  weights.reserve(mutations.size());
  for (const auto& [weight, mutation] : mutations) weights.push_back(weight);
  mutations[random.weighted(weights)].second();
}

Detector Breeder::with_smallest_layers(Detector detector) const {
  const Convolution quarter{.stride = 2, .pooling = nn::Pooling::maximum};
  detector.convolutions = {quarter, quarter};
  if (!detector.fits(breeding_.input)) detector.convolutions = {{.stride = 2}};
  detector.denses = {Dense{}};
  return detector;
}

}  // namespace brood::ball
