// Reads daily closes from a CSV file, as brokers and spreadsheets export them.
#pragma once

#include <map>

#include "common/files.hpp"
#include "common/json.hpp"
#include "datasets/fingerprint.hpp"
#include "datasets/tables/dates.hpp"

namespace brood::datasets {

/// What a user may have to say about the file. Problems have settings of the same names.
struct PriceFormat {
  std::string date_column = {};
  std::string close_column = {};
  std::string date_order = "auto";
  std::string decimal_mark = "auto";
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(PriceFormat, date_column, close_column, date_order,
                                              decimal_mark)
};

struct Prices {
  Fingerprint fingerprint() const;

  std::map<Day, double> closes;
  /// The 1.01 of a close like `1.01K`. Stored studies have their fingerprints from these.
  std::map<Day, double> abbreviated;
  std::size_t days_without_close = 0;
};

Prices read_prices(const fs::path& file, const PriceFormat& format);

}  // namespace brood::datasets
