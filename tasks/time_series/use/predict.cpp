#include <limits>
#include <ostream>

#include "common/csv_output.hpp"
#include "common/log.hpp"
#include "datasets/tables/recordings/missing_codes.hpp"
#include "tasks/time_series/use/rows.hpp"
#include "tasks/time_series/use/use.hpp"

namespace brood::series {
namespace {

/// Prints CSV. A model before version 0.5 has no band, and prints no stamps either.
class ForecastPrinter {
 public:
  ForecastPrinter(const Forecaster& forecaster, const Json& description)
      : forecaster_(forecaster),
        as_doubles_(description.value("doubles", false)),
        trained_rate_(description.value("measures", datasets::Measures()).rate) {}

  std::string header() const {
    std::string text = "file,row";
    for (const std::string& name : forecaster_.output_names()) text += ',' + csv_text(name);
    if (forecaster_.bands().empty()) return text + '\n';
    text += ",stamp";
    for (const std::string& name : forecaster_.output_names())
      text += fmt::format(",{},{}", csv_text(name + "_low"), csv_text(name + "_high"));
    return text + '\n';
  }

  void print(const datasets::Recording& recording, std::ostream& out) const {
    Columns columns = forecaster_.columns();
    columns.lead = std::numeric_limits<int>::max();  // As a program that is given every row.
    std::vector<datasets::Stretch> stretches;
    for (const datasets::RowRange rows :
         recording.between_gaps({0, recording.rows()}, columns.inputs.size()))
      stretches.push_back({0, rows});
    const std::size_t outputs = columns.outputs.size();
    for (const Passage& passage : passages_of({&recording, 1}, stretches, columns)) {
      const std::vector<double> forecasts = forecaster_.run(passage);
      for (const auto [begin, end] : passage.stretches) {
        // What is forecast into a gap belongs to no row.
        const std::int64_t last = end < recording.rows() ? end - columns.horizon : end;
        for (std::int64_t row = begin; row < last && out; ++row) {
          out << line(recording, row + columns.horizon,
                      std::span(forecasts).subspan((row - passage.rows.begin) * outputs, outputs));
        }
      }
    }
  }

 private:
  std::string line(const datasets::Recording& recording, std::int64_t row,
                   std::span<const double> forecasts) const {
    std::string text = fmt::format("{},{}", csv_path(recording.name), row + 1);
    const auto add = [&](double value) {
      text +=
          as_doubles_ ? fmt::format(",{}", value) : fmt::format(",{}", static_cast<float>(value));
    };
    std::ranges::for_each(forecasts, add);
    if (forecaster_.bands().empty()) return text + '\n';
    const std::int64_t known = std::min(row, recording.rows() - 1);
    const datasets::Rate& rate = recording.measures.rate;
    text += ',' + recording.stamps.text(known, row - known, rate.is_known() ? rate : trained_rate_);
    for (std::size_t output = 0; const Band& band : forecaster_.bands()) {
      add(forecasts[output] + band.low);
      add(forecasts[output++] + band.high);
    }
    return text + '\n';
  }

  const Forecaster& forecaster_;
  bool as_doubles_;
  datasets::Rate trained_rate_;  // For a file that is too short to tell its own.
};

}  // namespace

void predict(const RunnableModel& model, const PredictRequest& request, std::ostream& out) {
  if (request.resize || request.threshold || !request.draw.empty())
    throw Misuse("--resize, --threshold and --draw are for images, and {} forecasts", model.name);
  const Forecaster forecaster(model);
  const ForecastPrinter printer(forecaster, model.description);
  std::string header = printer.header();

  datasets::Remarks remarks;
  for (const fs::path& path : request.paths) {
    for (const fs::path& file :
         datasets::recording_files_in(path, forecaster.input_names(), remarks)) {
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
      for (const datasets::Recording& one : recordings) printer.print(one, out);
    }
  }
  for (const std::string& sentence : remarks.sentences()) log::warn("{}", sentence);
}

}  // namespace brood::series
