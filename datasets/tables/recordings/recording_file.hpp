// The numbers in a CSV file of readings, which has a row for each step in time.
#pragma once

#include "common/files.hpp"
#include "common/json.hpp"
#include "datasets/remarks.hpp"
#include "datasets/tables/recordings/recording.hpp"

namespace brood::datasets {

/// What a user may have to say about the files. Problems have settings of the same names.
struct RecordingFormat {
  std::string decimal_mark = "auto";
  std::string time_column = "auto";    // Or `none`, or a name.
  std::string sensor_column = "auto";  // The same.
  Names missing = {"auto"};            // As `MissingCodes` takes them.
  /// No setting: the sensor's column in the files that a model was trained on. `auto` tries it
  /// first, as a short file has too few rows for a guess.
  std::string known_sensor_column = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(RecordingFormat, decimal_mark, time_column,
                                              sensor_column, missing, known_sensor_column)
};

struct NumberColumns {
  Names numbers = {};  // That hold readings, and tell neither the time nor the sensor.
  /// Those among `numbers` that hold switches, or are mostly missing. Version 0.4 read neither.
  Names late = {};
  Names others = {};
};
/// `wanted` finds the header, and comes first among the `numbers`.
NumberColumns number_columns_of(const fs::path& file, const Names& wanted,
                                const RecordingFormat& format);

/// Whether the file has a header with the columns `wanted`, and rows of numbers below it.
bool is_table_of_readings(const fs::path& file, const Names& wanted);

/// Any cell of `columns` that is no number, no switch and not missing is an error, and so are
/// stamps that do not rise or fall evenly. `name` is the file's, for recordings and remarks.
std::vector<Recording> read_recording_file(const fs::path& file, const std::string& name,
                                           const Names& columns, const RecordingFormat& format,
                                           Remarks& remarks);

}  // namespace brood::datasets
