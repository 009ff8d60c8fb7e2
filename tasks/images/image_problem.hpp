// What the problems of convolutional networks share on the producer's side.
#pragma once

#include "tasks/contract/families/convolutional.hpp"
#include "tasks/images/genome/breeder.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

class ImageProblem : public ConvolutionalProblem {
 public:
  /// `summary` is that of the data, if it bears on a model's memory or has unlabelled images.
  ImageProblem(const ImageKind& kind, Json settings, Breeding breeding, std::string quality_name,
               const Json& summary = Json::object());

  Genome random(Random& random) const override;
  Genome mutate(Genome genome, int mutations, Random& random) const override;
  Genome cross(const Genome& first, const Genome& second, Random& random) const override;

  std::optional<Genome> admit(const Json& foreign) const override;
  std::optional<Genome> prolong(const Genome& genome, double factor) const override;
  Genome with_first_training(const Genome& genome) const override;
  std::vector<Genome> adopt(const Genome& foreign) const override;
  Genome decide(const Choose& choose, Random& random) const override;

  double widening_for(const Genome& genome, double factor) const override;
  Genome widen(const Genome& genome, double factor) const override;
  nn::Model inherit(const Genome& genome, const nn::Model& parent, Random& random) const override;

  bool needs_teacher() const override { return needs_teacher_; }

  std::optional<LatencyLimit> latency_limit() const override;
  Json timing_payload(const Genome& genome) const override;
  std::optional<Genome> shrink(const Genome& genome, double factor) const override;

  Json layers(const Genome& genome) const override;
  TradeoffNames tradeoff_names() const override;
  std::unique_ptr<Reporter> reporter(const DataFiles& data) const override;
  std::string legend(const nn::Model& model) const override;
  std::unique_ptr<Reviewer> reviewer(const DataFiles& data) const override;

 protected:
  const Breeder& breeder() const { return breeder_; }
  const Json& settings() const { return settings_; }

 private:
  ImageKind kind_;
  Json settings_;
  Breeder breeder_;
  std::string quality_name_;
  bool needs_teacher_;
  ImageGenome usual_;  // One that is drawn as any other, for its training.
};

/// What a problem counts as its unit of input, and its defaults for the cost.
struct CostDefaults {
  std::string_view input;  // Such as `patch`.
  std::int64_t max_macs = 250'000;
  double cost_factor = 5e-9;
  double latency_factor = 0.005;
  double max_widening = 1;
};

/// Adds the settings on cost and batches that every such problem has, and what else they all
/// declare.
ProblemKind completed(ProblemKind kind, const CostDefaults& cost);

}  // namespace brood::images
