#include "datasets/tables/price_file.hpp"

#include "tests/errors.hpp"
#include "tests/fuzz.hpp"

namespace brood::datasets {
namespace {

using Closes = std::map<std::string, double>;

Closes closes_from(const std::string& text, const Json& settings = Json::object()) {
  const TemporaryFolder folder;
  write_file(folder.path() / "prices.csv", text);
  Closes closes;
  for (const auto prices = read_prices(folder.path() / "prices.csv", settings);
       const auto& [day, close] : prices.closes)
    closes[text_of(day)] = close;
  return closes;
}

TEST(PriceFiles, EveryExportGivesTheSameCloses) {
  for (const char* text :
       {"Date,Close,Adj Close\n2024-01-02,999.5,1\n2024-01-03,null,null\n2024-01-15,1234.25,1\n",
        "Date,Close/Last,Volume\r\n01/15/2024,\"$1,234.25\",7\r\n01/02/2024,$999.50,8\r\n",
        "\"Date\",\"Price\"\n\"Jan 15, 2024\",\"1,234.25\"\n\"Jan 02, 2024\",\"999.50\"\n",
        "Kurse\n\nDatum;Schlusskurs\n02.01.24;999,50 €\n;\n15.01.24;1.234,25 €\nStand 2024;\n",
        "<DATE>\t<CLOSE>\n20240102\t999.5\n20240115\t1'234.25\n",
        "Price,Close\nTicker,X\nDate,\n2024-01-02 00:00:00-05:00,999.5\n2024-01-15T16:00Z,1234.25",
        "CLOSE,DATE\n999.5,45293\n1 234.25,45306\n1234.25,45306\n",
        "date,close\n\"Tuesday, 2 January 2024\",999.5\n15-Jan-24,1234.25\n"})
    EXPECT_EQ(closes_from(text), (Closes{{"2024-01-02", 999.5}, {"2024-01-15", 1234.25}})) << text;
}

TEST(PriceFiles, ThousandsAndMillionsMayBeAbbreviatedButACurrencyIsNoFactor) {
  const auto close_of = [](const std::string& cell) {
    return closes_from("date;close\n2024-01-02;" + cell).at("2024-01-02");
  };
  for (const char* cell : {"1.01K", "$1.01k", "1.01 K USD", "1,01k€", "1,01 Tsd. €", "0.00101M"})
    EXPECT_DOUBLE_EQ(close_of(cell), 1010) << cell;
  for (const char* cell : {"1,01 kr", "1,01 Kč", "1.01 KM", "1.01 MXN", "K1.01"})
    EXPECT_DOUBLE_EQ(close_of(cell), 1.01) << cell;
}

TEST(PriceFiles, WhatIsAmbiguousOrWrongIsNamedWithItsLine) {
  const char* monthly = "date,close\n01/02/2024,5\n01/03/2024,6\n";
  EXPECT_ERROR(closes_from(monthly), Error, "line 2: \"01/02/2024\" may have its day or its month");
  EXPECT_TRUE(closes_from(monthly, {{"date_order", "day_first"}}).contains("2024-03-01"));
  const char* commas = "date;close\n2024-01-02;998\n2024-01-03;1,002\n";
  EXPECT_ERROR(closes_from(commas), Error, "line 3: the comma in \"1,002\"");
  EXPECT_EQ(closes_from(commas, {{"decimal_mark", "point"}}).at("2024-01-03"), 1002);
  EXPECT_ERROR(closes_from("date;close\n2024-01-02;1.5\n2024-01-03;1,5"), Error,
               "line 3: the close");
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,-4"), Error, "line 2: the close must be");
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,\u22124"), Error, "line 2: the close must be");
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,shut"), Error, "line 2: the close must be");
  EXPECT_ERROR(closes_from("date,close\n2024-02-30,4"), Error, "\"2024-02-30\" is no date");
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,4\n2024-01-02,5"), Error, "another close");
  EXPECT_ERROR(closes_from("when,kurs\n2024-01-02,4"), Error, "date_column and close_column");
}

TEST(PriceFiles, ADamagedFileIsRefusedOrHasPricesAboveZero) {
  const FuzzCounts counts =
      fuzz("Date,Close\n,USD\n13.01.2024,\"$1,234.50\"\n\"Jan 15, 2024\",7\n20240116,null\n", 400,
           [](const std::string& text) {
             for (const auto& [day, close] : closes_from(text)) EXPECT_GT(close, 0) << text;
           });
  EXPECT_GT(counts.accepted, 20);
  EXPECT_GT(counts.refused, 20);
}

}  // namespace
}  // namespace brood::datasets
