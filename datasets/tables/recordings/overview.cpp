#include "datasets/tables/recordings/overview.hpp"

#include <algorithm>

#include "datasets/tables/recordings/spread.hpp"

namespace brood::datasets {
namespace {

constexpr std::size_t most_gaps_in_text = 5;
constexpr std::size_t most_gaps_in_json = 1000;

struct Gap {
  std::string file;
  std::int64_t after_row;
  std::int64_t rows;  // 0 if no stamp tells how many.
  std::string lacks;  // `rows` or `readings`.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Gap, file, after_row, rows, lacks)
};

void describe_columns(const Recordings& recordings, Audit& audit) {
  const std::size_t width =
      std::max<std::size_t>(6, std::ranges::max(recordings.columns, {}, &std::string::size).size());
  const auto add_line = [&](const auto&... cells) {
    audit.detail_lines.push_back(fmt::format("  {0:<{4}} {1:>13} {2:>13} {3:>8}", cells..., width));
  };
  add_line("column", "from", "to", "missing");
  for (std::size_t column = 0; column < recordings.columns.size(); ++column) {
    Spread spread;
    double rows = 0;
    for (const Recording& recording : recordings.all) {
      for (std::int64_t row = 0; row < recording.rows(); ++row)
        spread.add(recording.row(row)[column]);
      rows += static_cast<double>(recording.rows());
    }
    const double missing = 1 - spread.count / rows;
    const auto as_json = [&](double end) { return spread.count > 0 ? Json(end) : Json(); };
    const auto as_text = [&](double end) {
      return spread.count > 0 ? fmt::format("{:.7g}", end) : "";
    };
    audit.details["columns"].push_back({{"name", recordings.columns[column]},
                                        {"low", as_json(spread.low)},
                                        {"high", as_json(spread.high)},
                                        {"missing", missing}});
    add_line(recordings.columns[column], as_text(spread.low), as_text(spread.high),
             fmt::format("{:.3g}%", 100 * missing));
  }
}

void describe_rate(const Rate& rate, Audit& audit) {
  audit.details["rate"] = rate.is_known() ? Json(rate) : Json();
  audit.detail_lines.emplace_back();
  audit.detail_lines.push_back(rate.is_known() ? fmt::format("Rows are {} apart.", rate.text())
                                               : "No stamps tell how far apart the rows are.");
}

std::vector<Gap> gaps_in_time(const Recordings& recordings) {
  std::vector<Gap> gaps;
  for (const Recording& one : recordings.all) {
    const Rate& rate = one.measures.rate;
    for (const std::int64_t row : one.rows_after_gaps) {
      std::int64_t rows = 0;
      if (rate.is_known()) {
        const auto time_at = [&](std::int64_t index) -> long double {
          const auto seconds = one.stamps.seconds_at(index);
          return seconds ? *seconds : one.stamps.times[index];
        };
        rows = std::llround(
            std::clamp((time_at(row) - time_at(row - 1)) / rate.step - 1, 0.0L, 1e18L));
      }
      gaps.push_back({one.name, row, rows, "rows"});
    }
  }
  return gaps;
}

/// Where an input is missing for longer than it is held.
void add_gaps_in_readings(const Recordings& recordings, std::vector<Gap>& gaps) {
  for (const Recording& one : recordings.all) {
    for (std::int64_t row = 0; row < one.rows();) {
      const RowRange unbroken = one.unbroken_around(row);
      std::vector<RowRange> usable = one.between_gaps(unbroken, recordings.inputs);
      usable.push_back({unbroken.end, unbroken.end});
      for (const auto [begin, end] : usable) {
        if (begin > row) gaps.push_back({one.name, row, begin - row, "readings"});
        row = end;
      }
    }
  }
}

void describe_gaps(std::vector<Gap> gaps, Audit& audit) {
  audit.detail_lines.push_back(
      gaps.empty()       ? "There are no gaps."
      : gaps.size() == 1 ? "There is one gap:"
                         : fmt::format("There are {} gaps, the longest first:", gaps.size()));
  std::ranges::stable_sort(gaps, std::greater(), &Gap::rows);
  for (const Gap& gap : std::span(gaps).first(std::min(gaps.size(), most_gaps_in_text))) {
    audit.detail_lines.push_back(
        fmt::format("  {}, after row {}: {} rows {}", gap.file, gap.after_row,
                    gap.rows > 0 ? std::to_string(gap.rows) : "some",
                    gap.lacks == "rows" ? "are missing" : "lack an input"));
  }
  audit.details["gap_count"] = gaps.size();
  gaps.resize(std::min(gaps.size(), most_gaps_in_json));
  audit.details["gaps"] = gaps;
}

}  // namespace

Audit audit_recordings(Recordings recordings, const RecordingsQuery& query) {
  Audit audit;
  describe_columns(recordings, audit);
  describe_rate(recordings.measures().rate, audit);
  std::vector<Gap> gaps = gaps_in_time(recordings);
  prepare_for_training(recordings, query);
  add_gaps_in_readings(recordings, gaps);
  describe_gaps(std::move(gaps), audit);

  audit.remarks = recordings.remarks;
  for (const auto& [split, stretches] : recordings.splits) {
    std::size_t rows = 0;
    for (const Stretch& stretch : stretches) {
      rows += stretch.rows.size();
      audit.of(split).files.push_back(fmt::format("{}, rows {} to {}",
                                                  recordings.all[stretch.recording].name,
                                                  stretch.rows.begin + 1, stretch.rows.end));
    }
    audit.of(split).counts.push_back({.name = "rows", .count = rows});
  }
  return audit;
}

}  // namespace brood::datasets
