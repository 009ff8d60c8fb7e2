#include "tasks/control/model.hpp"

#include <algorithm>
#include <numeric>

namespace brood::control {
namespace {

struct DenseWeights {
  DenseWeights(std::size_t inputs, std::size_t outputs)
      : inputs(inputs), values(inputs * outputs) {}
  float& between(int input, int output) { return values[output * inputs + input]; }

  std::size_t inputs;
  std::vector<float> values;
};

/// The team as one network, in which no weight joins two agents.
struct JoinedTeam {
  JoinedTeam(const Wiring& wiring, const Team& team)
      : neurons(std::reduce(team.hidden.begin(), team.hidden.end())),
        observations((wiring.inputs() - 1) * wiring.agents),
        actions(wiring.outputs * wiring.agents),
        from_inputs(observations, neurons),
        from_state(neurons, neurons),
        to_outputs(neurons, actions) {
    auto weight = team.weights.begin();
    for (int agent = 0, first = 0; agent < wiring.agents; first += team.hidden[agent++]) {
      const int first_output = agent * wiring.outputs;
      for (const float centre : wiring.input_centres) shifts.push_back(-centre);
      for (int neuron = first; neuron < first + team.hidden[agent]; ++neuron) {
        for (int input = agent * (wiring.inputs() - 1); const float scale : wiring.input_scales)
          from_inputs.between(input++, neuron) = scale * *weight++;
        biases.push_back(bias_input * *weight++);
        for (int i = 0; wiring.recurrent && i < team.hidden[agent]; ++i)
          from_state.between(first + i, neuron) = *weight++;
        for (int i = 0; i < wiring.outputs; ++i) {
          to_outputs.between(neuron, first_output + i) =
              wiring.recurrent ? static_cast<float>(neuron == first + i) : *weight++;
        }
      }
    }
  }

  int neurons;
  int observations;
  int actions;
  DenseWeights from_inputs;
  DenseWeights from_state;
  DenseWeights to_outputs;
  std::vector<float> biases;
  std::vector<float> shifts;  // Of the observations.
};

float logistic_of(float sum) { return 1 / (1 + std::exp(-sum)); }

/// One agent's part of `act`. It leaves the outputs' plain sums.
void act_alone(const Wiring& wiring, const float* weights, std::span<const float> observation,
               std::span<float> activities, std::span<float> outputs) {
  const std::size_t neurons = activities.size();
  const auto weights_of = [&, size = wiring.neuron_size(static_cast<int>(neurons))](std::size_t i) {
    return weights + i * size;
  };
  const auto activity = [&](float sum) {
    if (wiring.activation == nn::Activation::relu) return std::max(sum, 0.0F);
    return wiring.activation == nn::Activation::tanh ? std::tanh(sum) : logistic_of(sum);
  };
  std::array<float, max_hidden> drives{};
  for (std::size_t i = 0; i < neurons; ++i)
    drives[i] = bias_input * weights_of(i)[observation.size()];
  for (std::size_t input = 0; input < observation.size(); ++input) {
    const float centre = wiring.input_centres.empty() ? 0 : wiring.input_centres[input];
    const float value = (observation[input] - centre) * wiring.input_scales[input];
    for (std::size_t i = 0; i < neurons; ++i) drives[i] += weights_of(i)[input] * value;
  }
  if (!wiring.recurrent) {
    std::ranges::fill(outputs, 0.0F);
    for (std::size_t i = 0; i < neurons; ++i) {
      const float value = activity(drives[i]);
      const float* weight = weights_of(i) + wiring.inputs();
      for (float& output : outputs) output += *weight++ * value;
    }
    return;
  }
  std::array<float, max_hidden> sums{};
  for (int pass = 0; pass < settling_passes; ++pass) {
    for (std::size_t i = 0; i < neurons; ++i)
      sums[i] = std::inner_product(activities.begin(), activities.end(),
                                   weights_of(i) + wiring.inputs(), drives[i]);
    std::ranges::transform(std::span(sums).first(neurons), activities.begin(), activity);
  }
  std::copy_n(sums.begin(), outputs.size(), outputs.begin());
}

}  // namespace

nn::Model model_of(const Wiring& wiring, const Team& team, std::string_view problem) {
  const JoinedTeam joined(wiring, team);
  nn::Model model{.network = {}, .description = {{"problem", problem}}};
  nn::Network& network = model.network;
  const auto logistic = [&](nn::LayerId sums) {
    return network.finish(sums, {.activation = nn::Activation::sigmoid});
  };

  const auto activity = [&](nn::LayerId sums) {
    return network.finish(sums, {.activation = wiring.activation});
  };

  nn::LayerId observation = network.values("observation", joined.observations);
  if (!joined.shifts.empty()) observation = add_bias(model, observation, joined.shifts);
  const nn::LayerId input_sums =
      add_bias(model, add_dense(model, observation, joined.from_inputs.values), joined.biases);
  nn::LayerId sums = input_sums;
  nn::LayerId activities = wiring.recurrent ? network.state(joined.neurons) : activity(sums);
  for (int pass = 0; wiring.recurrent && pass < settling_passes; ++pass) {
    sums = network.add(add_dense(model, activities, joined.from_state.values), input_sums);
    activities = activity(sums);
  }

  nn::LayerId action =
      add_dense(model, wiring.recurrent ? sums : activities, joined.to_outputs.values);
  std::vector<float> widths;
  std::vector<float> lows;
  for (const auto [low, high] : wiring.action_ranges) {
    widths.push_back(high - low);
    lows.push_back(low);
  }
  if (!lows.empty()) action = add_bias(model, add_scale(model, logistic(action), widths), lows);
  network.add_output("action", action);
  if (wiring.recurrent) network.add_output(nn::next_state_name, activities);
  return model;
}

void act(const Wiring& wiring, const Team& team, std::span<const float> observation,
         std::span<float> state, std::span<float> action) {
  const std::size_t inputs = wiring.input_scales.size();
  const std::size_t outputs = wiring.outputs;
  const float* weights = team.weights.data();
  for (std::size_t agent = 0; const int neurons : team.hidden) {
    act_alone(wiring, weights, observation.subspan(agent * inputs, inputs), state.first(neurons),
              action.subspan(agent * outputs, outputs));
    weights += neurons * wiring.neuron_size(neurons);
    state = state.subspan(neurons);
    ++agent;
  }
  for (auto output = action.begin(); const auto [low, high] : wiring.action_ranges) {
    *output = low + (high - low) * logistic_of(*output);
    ++output;
  }
}

}  // namespace brood::control
