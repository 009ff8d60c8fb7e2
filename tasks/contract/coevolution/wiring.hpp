// Genomes that are small networks of neurons, as SANE and ESP need them.
#pragma once

#include "nn/network.hpp"
#include "tasks/contract/problem.hpp"

namespace brood::control {

constexpr int max_hidden = 64;
constexpr int max_agents = 12;
constexpr double first_weight_range = 6;
/// Each unit has this as its last input.
constexpr float bias_input = 0.5;
/// A recurrent network updates all its units this often in a step, so that inputs get through it.
constexpr int settling_passes = 2;

/// A neuron is its weights from the inputs, and then those to the outputs. In a recurrent network
/// they are those from all its neurons instead, and the first neurons are the outputs.
struct Wiring {
  struct Range {
    float low = 0;
    float high = 0;
  };

  int inputs() const { return static_cast<int>(input_scales.size()) + 1; }
  std::size_t neuron_size(int neurons) const { return inputs() + (recurrent ? neurons : outputs); }
  int fewest_neurons() const { return recurrent ? outputs : 1; }

  std::vector<float> input_scales;        // From what an agent observes to its inputs.
  std::vector<float> input_centres = {};  // Subtracted before the scaling, if there are any.
  int outputs = 1;
  /// For each output of each agent: the action is the output's logistic, stretched to this range.
  /// With none, it is the output's plain sum.
  std::vector<Range> action_ranges = {};
  nn::Activation activation = nn::Activation::sigmoid;  // Or `tanh`, or `relu`.
  bool recurrent = false;
  int agents = 1;
  int hidden = 1;  // Of each agent, until an algorithm adds or removes some.
};

/// A genome: a network for each agent.
struct Team {
  /// Throws `Misuse` unless it fits the wiring.
  static Team from(const Genome& genome, const Wiring& wiring);
  Genome to_genome() const;

  std::vector<int> hidden;
  std::vector<float> weights;  // Agent by agent, and neuron by neuron.
};

/// Of the Cauchy distribution, so mostly slight and now and then large.
double weight_noise(Random& random);

}  // namespace brood::control
