// Time series as a study keeps them: scaled, and each row beside what is to be forecast from it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tasks/time_series/data/filter.hpp"

namespace brood::series {

/// What a network reads and gives, learned from the training rows alone.
struct Columns {
  struct Input {
    /// For a constant that must stay, as when it is an output too. Its weights have learned
    /// nothing, and with this deviation no later change reaches them.
    static constexpr double muting_deviation = 1e12;

    std::string name;
    double mean = 0;
    double deviation = 1;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Input, name, mean, deviation)
  };
  /// Where its column is an input too, the network gives the change from there.
  struct Output {
    std::string name;
    int input = -1;
    double mean = 0;
    double deviation = 1;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Output, name, input, mean, deviation)
  };
  /// An input of the graph that the model works out itself. That is how edges reach far back.
  struct Derived {
    std::string name;
    Filter filter;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Derived, name, filter)
  };

  /// A graph reads the inputs, and then the derived ones.
  std::size_t graph_inputs() const { return inputs.size() + derived.size(); }
  /// An exported model takes the inputs, and with `clock` the hour of the day and the day of the
  /// week.
  std::size_t row_size() const { return inputs.size() + (clock ? 2 : 0); }
  /// Whether its models hold missing readings themselves. Those before version 0.5 do not.
  bool holds_readings() const { return !derived.empty(); }
  /// An output in the file's unit, from the network's and the scaled inputs of that row.
  double unscaled(std::size_t output, float value, std::span<const float> row) const;
  /// Errors are in the unit of the only output. Several stay scaled, so that none outweighs the
  /// rest.
  double error_unit() const { return outputs.size() == 1 ? outputs[0].deviation : 1; }

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  int horizon = 1;
  /// The first ones are the forecasts that a search starts from, one for each output.
  std::vector<Derived> derived = {};
  bool clock = false;
  int lead = 0;  // The rows before a split that are read to fill the past, and are not scored.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Columns, inputs, outputs, horizon, derived, clock,
                                              lead)
};

struct Recording {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t first_row = 0;       // Its place in the file, from 0.
  std::vector<float> inputs = {};   // [row][input of the graph]
  std::vector<float> targets = {};  // [row][output]. A NaN is not scored.
  std::int64_t lead = 0;            // So many of the first rows only fill the state.
  /// False after a gap in the readings, where a model starts afresh by itself and with no warm-up.
  bool warms_up = true;
};

/// One of a study's two data files.
struct Recordings {
  static Recordings unpack(std::string_view bytes);
  std::string pack() const;

  Columns columns;
  std::vector<Recording> training = {};  // Empty in the file of the test.
  std::vector<Recording> scored = {};    // The validation, or the test.
  Json baselines = {};  // Mean squared errors on `scored`, by their names as metrics.
  /// Whether validation runs through each recording whole. Studies before version 0.4 score pieces.
  bool scores_whole = false;
  /// By how much the best of the baselines misses each target of `scored`, scaled as targets are.
  /// Empty in a study before version 0.5.
  std::vector<float> baseline_misses = {};
};

}  // namespace brood::series
