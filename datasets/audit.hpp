// What `brood data` tells of a data set. A problem's kind chooses the function that makes it.
#pragma once

#include <array>

#include "common/json.hpp"
#include "datasets/images/image.hpp"
#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

struct ClassCount {
  std::string name;  // A class; or, for data that has none, what is counted, such as `rows`.
  std::size_t count = 0;
  std::string sizes = {};  // For people, such as `8 to 40 pixels wide`. May be empty.
};

struct SplitAudit {
  std::vector<ClassCount> counts = {};
  std::vector<std::string> files = {};  // Or parts of files, such as `log.csv, lines 2 to 900`.
  Json details = Json::object();        // Further keys of this split in the JSON.
  std::string summary = {};             // For people, such as `12 frames of 640x480`.
};

struct Audit {
  SplitAudit& of(Split split) { return splits.at(static_cast<std::size_t>(split)); }
  const SplitAudit& of(Split split) const { return splits.at(static_cast<std::size_t>(split)); }

  std::string to_text() const;
  Json to_json() const;
  /// CSV with the columns `file`, `split` and `reason`. Files that were left out have no split.
  std::string list_of_splits() const;

  std::array<SplitAudit, 3> splits = {};
  Remarks remarks = {};
  /// What holds for the data as a whole: further keys of the JSON, and the same for people.
  Json details = Json::object();
  std::vector<std::string> detail_lines = {};
  std::optional<Image> contact_sheet = {};
  std::string legend = {};  // A sentence on how to read the contact sheet.
};

constexpr std::array<std::uint8_t, 3> sheet_background{40, 40, 46};

/// Such as `8 to 40 (median 12)`. There must be at least one value.
std::string range_of(std::vector<double> values);

}  // namespace brood::datasets
