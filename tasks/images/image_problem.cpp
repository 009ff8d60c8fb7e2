#include "tasks/images/image_problem.hpp"

#include "nn/inheritance.hpp"
#include "tasks/images/data/teaching.hpp"
#include "tasks/images/genome/gene_names.hpp"
#include "tasks/images/scoring/report.hpp"
#include "tasks/images/scoring/reviewer.hpp"

namespace brood::images {
namespace {

Breeding within_memory(Breeding breeding, const Json& settings, const Json& summary) {
  breeding.memory = MemoryLimits::from(settings, summary);
  return breeding;
}

}  // namespace

ImageProblem::ImageProblem(const ImageKind& kind, Json settings, Breeding breeding,
                           std::string quality_name, const Json& summary)
    : kind_(kind),
      settings_(std::move(settings)),
      breeder_(within_memory(std::move(breeding), settings_, summary)),
      quality_name_(std::move(quality_name)),
      needs_teacher_(summary.contains(needs_teacher_key) && summary[needs_teacher_key] == true) {
  Random random(1);
  usual_ = breeder_.breeding().draw(random);
  if (settings_.at("max_latency") == 0 && !settings_.at("timed_on").get<std::string>().empty())
    throw Misuse("timed_on needs a limit; pass --max-latency");
}

Genome ImageProblem::random(Random& random) const { return breeder_.random(random).to_json(); }

Genome ImageProblem::mutate(Genome genome, int mutations, Random& random) const {
  return breeder_.mutate(ImageGenome::from(genome), mutations, random).to_json();
}

Genome ImageProblem::cross(const Genome& first, const Genome& second, Random& random) const {
  return breeder_.cross(ImageGenome::from(first), ImageGenome::from(second), random).to_json();
}

std::optional<Genome> ImageProblem::admit(const Json& foreign) const {
  const ImageGenome genome = ImageGenome::from(foreign);
  if (!breeder_.allows(genome)) return std::nullopt;
  return std::make_optional(genome.to_json());
}

std::optional<Genome> ImageProblem::prolong(const Genome& genome, double factor) const {
  ImageGenome longer = ImageGenome::from(genome);
  if (!longer.recipe || longer.epochs == max_epochs) return std::nullopt;
  longer.epochs = static_cast<int>(std::min<double>(max_epochs, factor * longer.epochs));
  if (usual_.recipe) longer.recipe->weight_decay = usual_.weight_decay_for(longer.epochs);
  if (longer.recipe->muon)
    longer.learning_rate = std::max(longer.learning_rate, usual_.learning_rate * 0.6);
  return std::make_optional(longer.to_json());
}

Genome ImageProblem::with_first_training(const Genome& genome) const {
  ImageGenome child = ImageGenome::from(genome);
  if (!child.recipe || !usual_.recipe || child.epochs <= usual_.epochs) return genome;
  child.epochs = usual_.epochs;
  // At the full rate, so short a training would undo what a long one has gained.
  child.learning_rate *= 0.4;
  return child.to_json();
}

std::vector<Genome> ImageProblem::adopt(const Genome& foreign) const {
  const ImageGenome earlier = ImageGenome::from(foreign);
  ImageGenome genome = usual_;
  genome.convolutions = earlier.convolutions;
  genome.denses = earlier.denses;
  genome.final_batch_norm = earlier.final_batch_norm;
  genome.frames = earlier.frames;
  breeder_.breeding().adapt(genome);
  if (genome.obstacle(breeder_.breeding().image)) return {};

  const auto limit = static_cast<double>(breeder_.breeding().max_macs);
  const ImageGenome resized = breeder_.resized(genome, limit);
  if (!breeder_.allows(genome)) genome = resized;
  if (!breeder_.allows(genome)) {
    // A stride halves the image as pooling does, with the same weights, at a quarter of the cost.
    for (Convolution& layer : genome.convolutions) {
      if (layer.stride == 1 && layer.reduction() == 2) {
        layer.stride = 2;
        layer.pooling = nn::Pooling::none;
      }
    }
    if (genome.obstacle(breeder_.breeding().image)) return {};
    genome = breeder_.resized(genome, limit);
  }
  std::vector<Genome> genomes;
  const auto add = [&](ImageGenome variant, double share_of_rate) {
    variant.learning_rate *= share_of_rate;
    if (breeder_.allows(variant)) genomes.push_back(variant.to_json());
  };
  // The less the data has changed, the lower the rate that suits it.
  for (const double share : {0.3, 0.05, 1.0}) add(genome, share);
  if (breeder_.macs_of(genome) < 0.8 * limit)
    add(breeder_.resized(genome, std::min(limit, 4 * breeder_.macs_of(genome))), 0.5);
  return genomes;
}

/// Layer by layer, from a usual stack: its kind, how it halves, its width, and whether one follows.
Genome ImageProblem::decide(const Choose& choose, Random& random) const {
  ImageGenome genome = usual_;
  genome.convolutions.clear();
  for (Convolution layer : usual_.convolutions) {
    if (!genome.convolutions.empty()) layer.separable = choose(2) == 0;
    if (layer.reduction() == 2) {
      layer.stride = choose(2) == 0 ? 2 : 1;
      layer.pooling = layer.stride == 2 ? nn::Pooling::none : nn::Pooling::maximum;
    }
    layer.filters = layer.filters * static_cast<int>(3 + choose(4)) / 4 + 1;
    genome.convolutions.push_back(layer);
    if (choose(2) == 1)
      genome.convolutions.push_back(
          {.separable = true, .filters = layer.filters, .batch_norm = true});
  }
  if (!genome.obstacle(breeder_.breeding().image))
    genome = breeder_.resized(genome, breeder_.macs_at_birth());
  return (breeder_.allows(genome) ? genome : breeder_.random(random)).to_json();
}

/// A wide network costs more for each sample, so it pays only in a training that is long enough.
double ImageProblem::widening_for(const Genome& genome, double factor) const {
  constexpr double least_widening = 2;
  const ImageGenome own = ImageGenome::from(genome);
  const double first_trainings = factor * own.epochs / usual_.epochs;
  const double affordable = std::sqrt(first_trainings / 3);
  if (!own.recipe || affordable < least_widening) return 1;
  return std::min(affordable, settings_.at("max_widening").get<double>());
}

Genome ImageProblem::widen(const Genome& genome, double factor) const {
  return breeder_.beyond_limits(ImageGenome::from(genome), factor).to_json();
}

nn::Model ImageProblem::inherit(const Genome& genome, const nn::Model& parent,
                                Random& random) const {
  const Breeding& breeding = breeder_.breeding();
  nn::Model model{
      .network = ImageGenome::from(genome).decoding_network(breeding.image, breeding.outputs),
      .description = parent.description};
  model.parameters = model.network.initial_parameters(random);
  nn::inherit(model, parent);
  return model;
}

std::optional<LatencyLimit> ImageProblem::latency_limit() const {
  if (settings_.at("max_latency") == 0) return std::nullopt;
  const std::string machine = settings_.at("timed_on");
  return LatencyLimit{.task_type = machine.empty() ? "latency" : "latency:" + machine,
                      .milliseconds = settings_.at("max_latency")};
}

Json ImageProblem::timing_payload(const Genome& genome) const {
  const Breeding& breeding = breeder_.breeding();
  return {{"genome", genome},
          {"shape", datasets::sizes_of(breeding.image)},
          {"outputs", breeding.outputs.count},
          {"int8", breeding.memory.int8},
          {"decoding", name_in(decoding_names, breeding.outputs.decoding)}};
}

/// A smaller input comes before narrower layers, as all trained weights then stay of use.
std::optional<Genome> ImageProblem::shrink(const Genome& genome, double factor) const {
  const ImageGenome now = ImageGenome::from(genome);
  ImageGenome smaller = now;
  breeder_.breeding().shrink_input(smaller, factor);
  smaller = breeder_.resized(smaller, factor * breeder_.macs_of(now));
  if (breeder_.macs_of(smaller) >= breeder_.macs_of(now)) return std::nullopt;
  return std::make_optional(smaller.to_json());
}

Json ImageProblem::layers(const Genome& genome) const {
  return ImageGenome::from(genome).layers(breeder_.breeding().image, breeder_.breeding().outputs);
}

TradeoffNames ImageProblem::tradeoff_names() const {
  return {.quality = quality_name_, .cost = latency_limit() ? "ms" : "MACs"};
}

std::unique_ptr<Reporter> ImageProblem::reporter(const DataFiles& data) const {
  return std::make_unique<ImageReporter>(kind_, data);
}

std::string ImageProblem::legend(const nn::Model& model) const {
  return legend_of(kind_, settings_, model);
}

std::unique_ptr<Reviewer> ImageProblem::reviewer(const DataFiles& data) const {
  return make_reviewer(kind_, settings_, data);
}

ProblemKind completed(ProblemKind kind, const CostDefaults& cost) {
  const Declaration shared{
      Setting::integer(
          "max_macs", cost.max_macs, 1, 1e10,
          fmt::format("The most multiplications that the model may need for one {}.", cost.input)),
      Setting::integer(
          "max_ram", 0, 0, 1e12,
          "The most bytes of scratch and stack that the model may need as C. 0 is no limit."),
      Setting::integer("max_flash", 0, 0, 1e12,
                       "The most bytes of weights that the model may have as C. 0 is no limit."),
      Setting::flag("int8", false,
                    "Whether networks are trained for 8-bit integers, and judged in them."),
      Setting::real("cost_factor", cost.cost_factor, 0, 1,
                    "The fitness that each multiplication costs."),
      Setting::real("max_latency", 0, 0, 1e5,
                    fmt::format("The most milliseconds that the model may take for one {}. Then "
                                "time is the cost in place of multiplications. 0 measures none.",
                                cost.input)),
      Setting::real("latency_factor", cost.latency_factor, 0, 1e3,
                    "The fitness that each millisecond costs."),
      Setting::text("timed_on", "", 0, 100,
                    "With a NAME, only workers of the type latency:NAME measure the time."),
      Setting::real("max_widening", cost.max_widening, 1, 16,
                    "The leading network first trains with up to so many times its MACs, and then "
                    "narrows to the limit. With 1 it keeps its widths."),
      Setting::integer("batch_size", 32, 1, 1024, "Samples in one training step.")};
  kind.settings.insert(kind.settings.end(), shared.begin(), shared.end());
  for (const Setting& setting : shared) kind.search_settings.push_back(setting.name);
  // A search gets through hundreds of trainings, not through millions.
  const Json few_trainings{{"min_members", 10},   {"max_members", 16},
                           {"max_mutations", 3},  {"random_weight", 0.15},
                           {"clone_weight", 0.6}, {"crossover_weight", 0.25}};
  kind.algorithm_defaults.insert(few_trainings.begin(), few_trainings.end());
  kind.fitness_split = "validation";
  kind.timing_type = "latency";
  return kind;
}

}  // namespace brood::images
