#include <ostream>

#include "common/csv_output.hpp"
#include "common/log.hpp"
#include "datasets/tables/recordings/missing_codes.hpp"
#include "tasks/time_series/use/rows.hpp"
#include "tasks/time_series/use/use.hpp"

namespace brood::series {
namespace {

void print_forecasts(const Forecaster& forecaster, const datasets::Recording& recording,
                     bool as_doubles, std::ostream& out) {
  const int horizon = forecaster.columns().horizon;
  const std::size_t outputs = forecaster.columns().outputs.size();
  const std::string file = csv_path(recording.name);
  for (datasets::RowRange rows : recording.between_gaps({0, recording.rows()})) {
    // What is forecast into a gap belongs to no row.
    if (rows.end < recording.rows()) rows.end = std::max(rows.begin, rows.end - horizon);
    const std::vector<double> forecasts = forecaster.run(recording, rows);
    for (std::int64_t step = 0; step < rows.size() && out; ++step) {
      std::string line = fmt::format("{},{}", file, rows.begin + step + 1 + horizon);
      for (const double value : std::span(forecasts).subspan(step * outputs, outputs))
        line +=
            as_doubles ? fmt::format(",{}", value) : fmt::format(",{}", static_cast<float>(value));
      out << line << '\n';
    }
  }
}

}  // namespace

void predict(const RunnableModel& model, const PredictRequest& request, std::ostream& out) {
  if (request.resize || request.threshold || !request.draw.empty())
    throw Misuse("--resize, --threshold and --draw are for images, and {} forecasts", model.name);
  const Forecaster forecaster(model);
  std::string header = "file,row";
  for (const std::string& name : forecaster.output_names()) header += ',' + csv_text(name);
  header += '\n';

  datasets::Remarks remarks;
  for (const fs::path& path : request.paths) {
    for (const fs::path& file : datasets::recording_files_in(path)) {
      const auto recordings = datasets::read_recording_file(file, file, forecaster.input_names(),
                                                            model.description, remarks);
      for (const datasets::Recording& one : recordings)
        compare_with_training(forecaster, model, one, remarks);
      if (const auto codes = datasets::likely_codes(recordings, forecaster.input_names());
          !codes.empty()) {
        remarks.notes.push_back(fmt::format("Check {}. If it is one, pass --missing={}.",
                                            codes[0].sentence, codes[0].value));
      }
      out << std::exchange(header, "");
      for (const datasets::Recording& one : recordings)
        print_forecasts(forecaster, one, model.description.value("doubles", false), out);
    }
  }
  for (const std::string& sentence : remarks.sentences()) log::warn("{}", sentence);
}

}  // namespace brood::series
