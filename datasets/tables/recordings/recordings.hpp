// A CSV file of readings, or a folder of them, split in time for training, validation and test.
#pragma once

#include <map>

#include "datasets/audit.hpp"
#include "datasets/fingerprint.hpp"
#include "datasets/splits.hpp"
#include "datasets/tables/recordings/recording_file.hpp"

namespace brood::datasets {

/// Problems have settings of the same names.
struct RecordingsQuery {
  Names outputs = {};
  Names inputs = {};  // Without any, all columns that hold numbers.
  int horizon = 1;
  Names validation = {};  // Files, or sensors or runs within them.
  Names test = {};
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(RecordingsQuery, outputs, inputs, horizon, validation,
                                              test)

  /// Whether a name in `validation` or `test` must be among the files, beside one to train on.
  bool needs_all_files = true;
};

/// Rows of a recording with no gap among them, and more than a horizon's worth.
struct Stretch {
  std::size_t recording = 0;
  RowRange rows = {};
};

struct Recordings {
  /// The place of a column in a row.
  std::size_t position_of(const std::string& column) const;
  /// A column that is an output too stays as that.
  void remove_input(std::size_t column, bool is_output);
  /// Fills `splits`. With `completes`, it takes a missing validation, or that and the test, from
  /// the ends of the training recordings.
  void split_in_time(int horizon, bool completes);
  /// It does not depend on the order of columns, or on how numbers are written. Call it
  /// before any row or column is left out.
  Fingerprint fingerprint() const;
  /// The rate and the units, as far as any file tells them.
  Measures measures() const;

  Names columns;  // The inputs, and then the outputs that are none.
  std::size_t inputs = 0;
  Names late_columns;  // As `NumberColumns` has them.
  std::vector<Recording> all;
  std::vector<Split> given_splits;  // For each recording, as the user placed it.
  std::map<Split, std::vector<Stretch>> splits;
  Remarks remarks;
  bool is_folder = false;
};

/// A file, or the .csv and .tsv files below a folder, and those .txt files that hold readings in
/// the columns `wanted`.
std::vector<fs::path> recording_files_in(const fs::path& path, const Names& wanted,
                                         Remarks& remarks);

/// Leaves `splits` empty.
Recordings read_recordings(const fs::path& path, const RecordingsQuery& query,
                           const RecordingFormat& format);

}  // namespace brood::datasets
