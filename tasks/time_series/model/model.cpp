#include "tasks/time_series/model/model.hpp"

#include <map>

#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/model/past_layers.hpp"

namespace brood::series {
namespace {

class ForecasterBuilder {
 public:
  ForecasterBuilder(const Program& program, const Columns& columns, bool takes_doubles)
      : program_(program), columns_(columns) {
    if (takes_doubles) model_.doubles = origins();
    const std::size_t state_size =
        program.state.size() + (columns.holds_readings() ? PastLayers::state_size(columns) : 0);
    const Symbol row{&model_, model_.network.values("row", static_cast<int>(columns.row_size()))};
    const Symbol state{&model_, model_.network.state(static_cast<int>(state_size))};
    for (std::size_t channel = 0; const Moment& moment : program.state)
      places_[moment] = state[channel++];
    const Symbol scaled = scale(row);
    for (int slot = 0; slot < std::ssize(columns.inputs); ++slot) places_[{slot, 0}] = scaled[slot];
    if (columns.holds_readings()) add_past(scaled, state);
    for (const Program::Step& step : program.steps) add_step(step);

    std::vector<nn::Element> next_state;
    next_state.reserve(state_size);
    for (const auto& [slot, delay] : program.state)
      next_state.push_back(places_.at({slot, delay - 1}));
    if (past_)
      next_state.insert(next_state.end(), past_->next_state.begin(), past_->next_state.end());
    Symbol forecast = add_forecast(row);
    if (past_) forecast = forecast.where(past_->is_usable.repeated(forecast.size()));
    model_.network.add_output("forecast", forecast.layer);
    model_.network.add_output(nn::next_state_name, state.gather(next_state).layer);
  }

  nn::Model take() && { return std::move(model_); }

 private:
  using Moment = Program::Moment;

  nn::Doubles origins() const {
    nn::Doubles doubles;
    for (const Columns::Input& input : columns_.inputs) doubles.input_origins.push_back(input.mean);
    doubles.input_origins.resize(columns_.row_size());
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

  /// The clock stays as it is.
  Symbol scale(const Symbol& row) const {
    std::vector<float> offsets(row.size(), 0);
    std::vector<float> factors(row.size(), 1);
    for (std::size_t i = 0; i < columns_.inputs.size(); ++i) {
      offsets[i] = static_cast<float>(-columns_.inputs[i].mean);
      factors[i] = static_cast<float>(1 / columns_.inputs[i].deviation);
    }
    return (model_.doubles ? row : row + offsets) * factors;
  }

  /// After a gap the graph starts afresh: its cells at 0, and its inputs as if they had not
  /// changed.
  void add_past(const Symbol& scaled, const Symbol& state) {
    const PastLayers& past =
        past_.emplace(PastLayers::add(columns_, scaled, state, program_.state.size()));
    const int plain = static_cast<int>(columns_.inputs.size());
    for (int slot = 0; slot < program_.inputs; ++slot)
      places_[{slot, 0}] = slot < plain ? past.held[slot] : past.derived[slot - plain];
    const Symbol zero = past.follows_a_gap * 0;
    std::vector<nn::Element> fresh;
    fresh.reserve(program_.state.size());
    for (const auto& [slot, delay] : program_.state)
      fresh.push_back(slot < program_.inputs ? places_.at({slot, 0}) : zero[0]);
    const Symbol chosen = state.gather(fresh)
                              .where(past.follows_a_gap.repeated(fresh.size()))
                              .or_else({&model_, gather(program_.state)});
    for (std::size_t channel = 0; const Moment& moment : program_.state)
      places_[moment] = chosen[channel++];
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

  Symbol add_forecast(const Symbol& row) {
    std::vector<Moment> outputs;
    std::vector<float> deviations;
    std::vector<float> means;
    for (const Columns::Output& output : columns_.outputs) {
      outputs.emplace_back(program_.inputs + outputs.size(), 0);
      deviations.push_back(static_cast<float>(output.deviation));
      means.push_back(static_cast<float>(output.mean));
    }
    const Symbol centred = Symbol{&model_, gather(outputs)} * deviations;
    if (!past_) return model_.doubles ? centred : centred + means + own_inputs(row);

    std::vector<float> input_deviations(row.size());
    std::vector<float> input_means(row.size());
    for (std::size_t i = 0; i < columns_.inputs.size(); ++i) {
      input_deviations[i] = static_cast<float>(columns_.inputs[i].deviation);
      input_means[i] = static_cast<float>(columns_.inputs[i].mean);
    }
    const Symbol held = past_->held * input_deviations;
    // With doubles the reading itself is added later, or the input's mean if it is missing.
    if (model_.doubles) return centred + own_inputs(held * past_->missing);
    return centred + means + own_inputs(row.or_else(held + input_means));
  }

  /// For each output the value of its own input, from which it is a change; or 0 if it has none.
  Symbol own_inputs(const Symbol& row) const {
    std::vector<nn::Element> values;
    std::vector<float> is_change;
    for (const Columns::Output& output : columns_.outputs) {
      values.push_back(row[std::max(output.input, 0)]);
      is_change.push_back(output.input >= 0 ? 1 : 0);
    }
    return row.gather(values) * is_change;
  }

  const Program& program_;
  const Columns& columns_;
  nn::Model model_;
  std::optional<PastLayers> past_;
  std::map<Moment, nn::Element> places_;  // Of each value that is known so far.
};

}  // namespace

nn::Model model_of(const Graph& graph, const Columns& columns, const Json& reading) {
  nn::Model model =
      ForecasterBuilder(program_for(graph, columns), columns, reading.value("doubles", false))
          .take();
  model.description = columns;
  // The layers hold these sums, and no reader of the model needs them.
  for (Json& derived : model.description["derived"]) derived["filter"] = Filter();
  model.description.update(reading);
  model.description["problem"] = "time_series";
  return model;
}

}  // namespace brood::series
