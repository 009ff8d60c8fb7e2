// Random recurrent graphs and recordings.
#pragma once

#include "tasks/time_series/graphs/breeding.hpp"
#include "tasks/time_series/machine/batch.hpp"

namespace brood::series {

inline const std::vector<Cell> all_cells{Cell::simple, Cell::elman, Cell::jordan, Cell::ugrnn,
                                         Cell::mgu,    Cell::delta, Cell::gru,    Cell::lstm};

/// With so many nodes added, twice as many recurrent edges, and each kind of mutation once.
inline Graph grown_graph(int inputs, int outputs, int nodes, const std::vector<Cell>& cells,
                         Random& random) {
  Graph graph = first_graph(inputs, outputs, random);
  Innovations innovations(1);
  for (int i = 0; i < 3 * nodes; ++i)
    mutate(graph, i < nodes ? Mutation::add_node : Mutation::add_recurrent_edge, cells, innovations,
           random);
  for (int i = 0; nodes > 0 && i < mutation_count; ++i)
    mutate(graph, static_cast<Mutation>(i), cells, innovations, random);
  std::vector<float> weights = graph.weights();
  for (float& weight : weights) weight = static_cast<float>(random.uniform(-0.5, 0.5));
  graph.set_weights(weights);
  return graph;
}

inline Recording random_recording(std::int64_t rows, int inputs, int outputs, Random& random) {
  Recording recording{.name = "random", .rows = rows};
  for (int i = 0; i < rows * inputs; ++i)
    recording.inputs.push_back(static_cast<float>(random.normal()));
  for (int i = 0; i < rows * outputs; ++i)
    recording.targets.push_back(static_cast<float>(random.normal()));
  return recording;
}

inline Batch first_batch(const Recording& recording) {
  Batch first;
  for_each_batch(pieces_of({&recording, 1}, batch_rows), [&](const Batch& batch) {
    if (first.rows == 0) first = batch;
  });
  return first;
}

}  // namespace brood::series
