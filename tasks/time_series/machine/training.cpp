#include "tasks/time_series/machine/training.hpp"

#include <algorithm>
#include <numeric>

#include "common/errors.hpp"
#include "nn/training/optimizer.hpp"
#include "tasks/time_series/machine/machine.hpp"

namespace brood::series {
namespace {

/// Shortened to a norm of 1, if it is longer.
std::vector<float> clipped(std::vector<float> gradient) {
  const double norm =
      std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
  if (norm > 1) {
    for (float& part : gradient) part = static_cast<float>(part / norm);
  }
  return gradient;
}

struct Errors {
  void add(Machine& machine, const Batch& batch) {
    squares += machine.forward(batch);
    rows += batch.scored_rows;
  }
  double mean(const Columns& columns) const {
    return squares / rows / static_cast<double>(columns.outputs.size()) *
           std::pow(columns.error_unit(), 2);
  }

  double squares = 0;
  double rows = 0;
};

double error_of_start(const std::vector<Recording>& recordings, const Columns& columns) {
  const std::size_t outputs = columns.outputs.size();
  Errors errors;
  for (const Recording& one : recordings) {
    for (std::size_t i = 0; i < one.targets.size(); ++i) {
      if (std::isnan(one.targets[i])) continue;
      const float start =
          one.inputs[i / outputs * columns.graph_inputs() + columns.inputs.size() + i % outputs];
      errors.squares += std::pow(start - one.targets[i], 2);
      errors.rows += 1 / static_cast<double>(outputs);
    }
  }
  return errors.mean(columns);
}

}  // namespace

Program program_for(const Graph& graph, const Columns& columns) {
  Program program(graph);
  if (std::cmp_not_equal(program.inputs, columns.graph_inputs()) ||
      program.outputs != std::ssize(columns.outputs))
    throw Misuse("the graph has {} inputs and {} outputs, unlike the data", program.inputs,
                 program.outputs);
  return program;
}

Trainer::Trainer(const Recordings& recordings)
    : columns_(recordings.columns), baselines_(recordings.baselines), validation_(recordings) {
  std::vector<Piece> pieces = pieces_of(recordings.training, batch_rows);
  Random(0).shuffle(pieces);
  for_each_batch(std::move(pieces), [&](Batch batch) {
    if (batch.scored_rows > 0) training_.push_back(std::move(batch));
  });
  if (columns_.holds_readings())
    start_ = {error_of_start(recordings.training, columns_),
              error_of_start(recordings.scored, columns_)};
}

double Trainer::credited(double validation_error, Machine& machine) const {
  constexpr double rounding = 1e-4;
  constexpr double most_credit = 2;  // Times the gain in training.
  if (!start_ || validation_error >= (1 - rounding) * start_->validation) return validation_error;
  Errors errors;
  for (const Batch& batch : training_) errors.add(machine, batch);
  const double training_gain = 1 - errors.mean(columns_) / start_->training;
  return std::fmax(validation_error,
                   start_->validation * (1 - most_credit * std::fmax(training_gain, 0)));
}

Outcome Trainer::train(Graph graph, const Recipe& recipe, Random& random) const {
  Program program = program_for(graph, columns_);
  Machine machine(program);
  double best = HUGE_VAL;
  const auto validate = [&] {
    const double error = Errors{validation_.squares(machine), validation_.rows()}.mean(columns_);
    if (error < best) {
      best = error;
      graph.set_weights(program.weights);
    }
    return error;
  };

  Outcome outcome;
  if (recipe.epochs == 0 || recipe.may_stay) validate();
  nn::OptimizerState adam(nn::Optimizer::adam, 0, program.weights.size());
  std::vector<std::size_t> order(training_.size());
  std::iota(order.begin(), order.end(), 0);
  for (int epoch = 0; epoch < recipe.epochs; ++epoch) {
    random.shuffle(order);
    Errors errors;
    for (const std::size_t index : order) {
      errors.add(machine, training_[index]);
      adam.step(program.weights, clipped(machine.gradient(training_[index])), recipe.learning_rate);
    }
    outcome.curves["loss"].push_back(errors.mean(columns_));
    outcome.curves["quality"].push_back(validate());
  }
  outcome.genome_text = graph.to_text();
  if (!std::isfinite(best)) {
    outcome.error = "its forecasts grow beyond all bounds";
    return outcome;
  }
  program.weights = graph.weights();
  const double credited_error = credited(best, machine);
  outcome.fitness = -credited_error;
  outcome.metrics = baselines_;
  if (credited_error > best) outcome.metrics["credited_mse"] = credited_error;
  outcome.metrics["mse"] = best;
  outcome.metrics["weights"] = program.weight_count();
  return outcome;
}

Json score(const Graph& graph, const Recordings& recordings) {
  const Program program = program_for(graph, recordings.columns);
  Machine machine(program);
  Errors errors;
  for_each_batch(pieces_of(recordings.scored, INT64_MAX),
                 [&](const Batch& batch) { errors.add(machine, batch); });
  Json metrics = recordings.baselines;
  metrics["mse"] = errors.mean(recordings.columns);
  return metrics;
}

std::vector<float> run_through(const Program& program, const Recording& recording,
                               std::int64_t rows) {
  Machine machine(program);
  std::vector<float> outputs;
  for_each_batch({{&recording, 0, rows}}, [&](const Batch& batch) {
    machine.forward(batch);
    for (int row = batch.starts ? warm_up : 0; row < batch.rows; ++row) {
      for (int i = 0; i < program.outputs; ++i) outputs.push_back(machine.output(row, i)[0]);
    }
  });
  return outputs;
}

}  // namespace brood::series
