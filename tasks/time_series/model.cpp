#include "tasks/time_series/model.hpp"

#include <map>

#include "tasks/time_series/machine/training.hpp"

namespace brood::series {
namespace {

/// A layer of one channel, as a cell's `Number`: arithmetic on it adds layers to the model.
struct Symbol {
  static Symbol squash(const Symbol& x) { return x.through(nn::Activation::tanh); }
  static Symbol gate(const Symbol& x) { return x.through(nn::Activation::sigmoid); }
  Symbol through(nn::Activation activation) const {
    return {model, model->network.finish(layer, {.activation = activation})};
  }

  Symbol operator+(const Symbol& other) const {
    return {model, model->network.add(layer, other.layer)};
  }
  Symbol operator-(const Symbol& other) const {
    return {model, model->network.subtract(layer, other.layer)};
  }
  Symbol operator*(const Symbol& other) const {
    return {model, model->network.multiply(layer, other.layer)};
  }
  Symbol operator+(float number) const { return {model, add_bias(*model, layer, {&number, 1})}; }
  Symbol operator*(float number) const { return {model, add_scale(*model, layer, {&number, 1})}; }

  nn::Model* model;
  nn::LayerId layer;
};

class ForecasterBuilder {
 public:
  ForecasterBuilder(const Program& program, const Columns& columns, bool takes_doubles)
      : program_(program), columns_(columns) {
    if (takes_doubles) model_.doubles = origins();
    const nn::LayerId row = model_.network.values("row", program.inputs);
    const nn::LayerId state = model_.network.state(static_cast<int>(program.state.size()));
    for (int channel = 0; const Moment& moment : program.state)
      places_[moment] = {state, channel++};
    add_scaled_inputs(row);
    for (const Program::Step& step : program.steps) add_step(step);

    std::vector<Moment> next_state = program.state;
    for (auto& [slot, delay] : next_state) --delay;
    model_.network.add_output("forecast", add_forecast(row));
    model_.network.add_output(nn::next_state_name, gather(next_state));
  }

  nn::Model take() && { return std::move(model_); }

 private:
  using Moment = Program::Moment;

  nn::Doubles origins() const {
    nn::Doubles doubles;
    for (const Columns::Input& input : columns_.inputs) doubles.input_origins.push_back(input.mean);
    for (const Columns::Output& output : columns_.outputs)
      doubles.output_origins.push_back({.constant = output.mean, .input = output.input});
    return doubles;
  }

  nn::LayerId gather(const std::vector<Moment>& moments) {
    std::vector<nn::Element> elements;
    elements.reserve(moments.size());
    for (const Moment& moment : moments) elements.push_back(places_.at(moment));
    return model_.network.gather(std::move(elements));
  }

  void add_scaled_inputs(nn::LayerId row) {
    std::vector<float> offsets;
    std::vector<float> factors;
    for (const Columns::Input& input : columns_.inputs) {
      offsets.push_back(static_cast<float>(-input.mean));
      factors.push_back(static_cast<float>(1 / input.deviation));
    }
    const nn::LayerId centred = model_.doubles ? row : add_bias(model_, row, offsets);
    const nn::LayerId scaled = add_scale(model_, centred, factors);
    for (int slot = 0; slot < program_.inputs; ++slot) places_[{slot, 0}] = {scaled, slot};
  }

  void add_step(const Program::Step& step) {
    std::vector<Moment> sources;
    std::vector<float> weights;
    for (const Program::Link& link : step.links) {
      sources.emplace_back(link.slot, link.delay);
      weights.push_back(program_.weights[link.weight]);
    }
    if (step.links.empty()) {
      sources.emplace_back(0, 0);
      weights.push_back(0);
    }
    const Symbol sum{&model_, add_dense(model_, gather(sources), weights)};
    const auto last_value = [&](int slot) { return Symbol{&model_, gather({{slot, 1}})}; };
    const bool is_lstm = step.cell == Cell::lstm;
    Symbol memory = is_lstm ? last_value(step.memory()) : sum;
    const CellStep<Symbol> formula{&program_.weights[step.first_weight], sum,
                                   has_state(step.cell) ? last_value(step.state) : sum};
    places_[{step.slot, 0}] = {formula.value(step.cell, memory).layer, 0};
    if (is_lstm) places_[{step.memory(), 0}] = {memory.layer, 0};
  }

  nn::LayerId add_forecast(nn::LayerId row) {
    std::vector<Moment> outputs;
    std::vector<float> deviations;
    std::vector<float> means;
    std::vector<nn::Element> own_inputs;
    std::vector<float> is_change;  // From its own input.
    for (const Columns::Output& output : columns_.outputs) {
      outputs.emplace_back(program_.inputs + outputs.size(), 0);
      deviations.push_back(static_cast<float>(output.deviation));
      means.push_back(static_cast<float>(output.mean));
      own_inputs.push_back({row, std::max(output.input, 0)});
      is_change.push_back(output.input >= 0 ? 1 : 0);
    }
    const nn::LayerId centred = add_scale(model_, gather(outputs), deviations);
    if (model_.doubles) return centred;
    const nn::LayerId unscaled = add_bias(model_, centred, means);
    const nn::LayerId now = add_scale(model_, model_.network.gather(own_inputs), is_change);
    return model_.network.add(unscaled, now);
  }

  const Program& program_;
  const Columns& columns_;
  nn::Model model_;
  std::map<Moment, nn::Element> places_;  // Of each value that is known so far.
};

}  // namespace

nn::Model model_of(const Graph& graph, const Columns& columns, const Json& reading) {
  nn::Model model =
      ForecasterBuilder(program_for(graph, columns), columns, reading.value("doubles", false))
          .take();
  model.description = columns;
  model.description.update(reading);
  model.description["problem"] = "time_series";
  return model;
}

}  // namespace brood::series
