#include "common/files.hpp"
#include "tasks/price_direction/days.hpp"
#include "tasks/price_direction/price_direction.hpp"
#include "tasks/price_direction/price_file.hpp"
#include "tests/errors.hpp"

namespace brood::prices {
namespace {

using Closes = std::map<std::string, double>;

Closes closes_from(const std::string& text, const Json& settings = Json::object()) {
  const TemporaryFolder folder;
  write_file(folder.path() / "prices.csv", text);
  Closes closes;
  for (const auto prices =
           read_prices(folder.path() / "prices.csv", resolve(problem_kind().settings, settings));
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
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,shut"), Error, "line 2: the close must be");
  EXPECT_ERROR(closes_from("date,close\n2024-02-30,4"), Error, "\"2024-02-30\" is no date");
  EXPECT_ERROR(closes_from("date,close\n2024-01-02,4\n2024-01-02,5"), Error, "another close");
  EXPECT_ERROR(closes_from("when,kurs\n2024-01-02,4"), Error, "date_column and close_column");
}

TEST(Dates, AnyTextIsADateThatReadsBackOrNone) {
  Random random(1);
  const std::vector<std::string> pieces{"2024", "1", "02",  "31", "999999999999", "-", "/",
                                        " ",    ":", "Feb", "T"};
  int dates = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (int left = random.between(0, 6); left > 0; --left) text += random.pick(pieces);
    if (const auto day = day_in(text, DateOrder::day_first)) {
      ASSERT_EQ(day_in(text_of(*day), DateOrder::month_first), day) << text;
      ++dates;
    }
  }
  EXPECT_GT(dates, 50);
}

int plain_hits(const std::vector<double>& closes, int first, const std::vector<float>& weights) {
  int hits = 0;
  for (int day = first; day + 1 < std::ssize(closes); ++day) {
    std::vector<double> outputs(weights.end() - 3, weights.end());
    for (auto unit = weights.begin(); unit + 3 != weights.end(); unit += 54) {
      double sum = unit[50];
      for (int back = 0; back < std::min(50, day); ++back)
        sum += unit[49 - back] * (closes[day - back] - closes[day - back - 1]) / 2;
      for (int move = 0; move < 3; ++move) outputs[move] += unit[51 + move] * std::tanh(sum);
    }
    const double ratio = closes[day + 1] / closes[day];
    const int move = ratio > 1.01 ? 0 : ratio < 0.99 ? 1 : 2;
    hits += std::ranges::max_element(outputs) - outputs.begin() == move ? 1 : 0;
  }
  return hits;
}

TEST(Days, TheRewardIsThatOfAPlainNetworkAtAwkwardSizes) {
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    std::vector<double> closes{100};
    const int first = round % 2 == 0 ? 0 : random.between(1, 80);
    for (int left = first + random.between(1, 90); left > 0; --left)
      closes.push_back(closes.back() * random.uniform(0.97, 1.03));
    std::vector<float> weights(weight_count(random.between(1, 19)));
    for (float& weight : weights) weight = static_cast<float>(random.normal() / 3);
    const Days days(Days::pack(closes, first, 2));
    EXPECT_DOUBLE_EQ(days.reward(weights) * static_cast<double>(days.size()),
                     plain_hits(closes, first, weights));
  }
}

}  // namespace
}  // namespace brood::prices
