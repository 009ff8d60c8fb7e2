#include "tasks/time_series/data/recordings.hpp"

#include "common/bundle.hpp"

namespace brood::series {
namespace {

constexpr BundleKind recordings_kind{"time series", 2};

}  // namespace

double Columns::unscaled(std::size_t output, float value, std::span<const float> row) const {
  const Output& own = outputs[output];
  const double now =
      own.input < 0 ? 0 : inputs[own.input].mean + inputs[own.input].deviation * row[own.input];
  return now + own.mean + own.deviation * value;
}

Recordings Recordings::unpack(std::string_view bytes) {
  const Json header = recordings_kind.open(bytes);
  Recordings all{.columns = header.at("columns"),
                 .baselines = header.at("baselines"),
                 .scores_whole = header.value("scores_whole", false)};
  for (const Json& entry : header.at("recordings")) {
    Recording one{.name = entry.at("name"),
                  .rows = entry.at("rows"),
                  .first_row = entry.at("first_row"),
                  .lead = entry.value("lead", std::int64_t{0}),
                  .warms_up = entry.value("warms_up", true)};
    one.inputs = take_numbers<float>(bytes, one.rows * all.columns.graph_inputs());
    one.targets = take_numbers<float>(bytes, one.rows * all.columns.outputs.size());
    (entry.at("scored") == true ? all.scored : all.training).push_back(std::move(one));
  }
  all.baseline_misses = take_numbers<float>(bytes, header.value("baseline_misses", std::size_t{0}));
  return all;
}

std::string Recordings::pack() const {
  Json entries = Json::array();
  std::size_t numbers = baseline_misses.size();
  for (const std::vector<Recording>* split : {&training, &scored}) {
    for (const Recording& one : *split) {
      entries.push_back({{"name", one.name},
                         {"rows", one.rows},
                         {"first_row", one.first_row},
                         {"lead", one.lead},
                         {"warms_up", one.warms_up},
                         {"scored", split == &scored}});
      numbers += one.inputs.size() + one.targets.size();
    }
  }
  std::string bytes = recordings_kind.start({{"columns", columns},
                                             {"baselines", baselines},
                                             {"baseline_misses", baseline_misses.size()},
                                             {"recordings", entries},
                                             {"scores_whole", scores_whole}});
  bytes.reserve(bytes.size() + numbers * sizeof(float));
  for (const std::vector<Recording>* split : {&training, &scored}) {
    for (const Recording& one : *split) {
      append_numbers(bytes, one.inputs);
      append_numbers(bytes, one.targets);
    }
  }
  append_numbers(bytes, baseline_misses);
  return bytes;
}

}  // namespace brood::series
