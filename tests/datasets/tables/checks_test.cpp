#include "datasets/tables/recordings/checks.hpp"

#include <set>

#include "common/random.hpp"
#include "tests/errors.hpp"

namespace brood::datasets {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CheckedRecordings : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;

  CheckedRecordings() {
    Random random(1);
    for (double& value : readings) value = 20 + random.normal();
  }

  static std::string table(const std::string& header, int begin, int end,
                           const std::function<std::string(int)>& row) {
    std::string text = header + '\n';
    for (int index = begin; index < end; ++index) text += row(index) + '\n';
    return text;
  }
  std::string plain(int begin, int end) const {
    return table("y", begin, end, [&](int i) { return fmt::to_string(readings[i]); });
  }

  Recordings read(const Files& files, const RecordingFormat& format = {}) {
    const TemporaryFolder folder;
    for (const auto& [name, text] : files) write_file(folder.path() / name, text);
    Recordings recordings = read_recordings(folder.path(), query, format);
    faults = check_recordings(recordings, format);
    prepare_for_training(recordings, query);
    return recordings;
  }

  /// The first value of every row in any split, unless it is missing.
  static std::multiset<double> used(const Recordings& recordings) {
    std::multiset<double> values;
    for (const auto& [split, stretches] : recordings.splits) {
      for (const auto& [index, rows] : stretches) {
        for (std::int64_t row = rows.begin; row < rows.end; ++row) {
          if (const double value = recordings.all[index].row(row)[0]; !std::isnan(value))
            values.insert(value);
        }
      }
    }
    return values;
  }

  std::vector<double> readings = std::vector<double>(1000);
  RecordingsQuery query{.outputs = {"y"}};
  Names faults;
};

TEST_F(CheckedRecordings, RowsThatSeveralFilesHoldCountOnce) {
  const std::multiset<double> each_once(readings.begin(), readings.end());
  for (const Files& files : std::vector<Files>{
           {{"copy.csv", plain(0, 1000)}, {"log.csv", plain(0, 1000)}},
           {{"1.csv", plain(0, 300)}, {"2.csv", plain(0, 600)}, {"3.csv", plain(0, 1000)}},
           {{"1.csv", plain(0, 450)}, {"2.csv", plain(400, 750)}, {"3.csv", plain(600, 1000)}},
           {{"all.csv", plain(0, 1000)}, {"part.csv", plain(500, 560)}},
           {{"early.csv", plain(0, 299) + "20\n"}, {"log.csv", plain(0, 1000)}}})
    EXPECT_EQ(used(read(files)), each_once) << files.begin()->first;
}

TEST_F(CheckedRecordings, ATestFileThatGrewFromTheTrainingFileKeepsItsNewRows) {
  query.test = {"b"};
  const Recordings found = read({{"a.csv", plain(0, 700)}, {"b.csv", plain(0, 1000)}});
  EXPECT_EQ(found.splits.at(Split::test).at(0).rows.begin, 700);
  EXPECT_ERROR(read({{"a.csv", plain(0, 700)}, {"b.csv", plain(0, 700)}}), Error,
               "Left out a.csv, rows 1 to 700: b.csv holds the same rows");
}

TEST_F(CheckedRecordings, FilesThatOnlyStartAlikeOrRepeatACycleAreNoCopies) {
  const std::string cycle = table("y", 0, 500, [](int i) { return fmt::to_string(i % 7); });
  EXPECT_EQ(used(read({{"a.csv", cycle}, {"b.csv", cycle}})).size(), 1000);
  const std::string other = plain(0, 50) + plain(500, 950).substr(2);
  EXPECT_EQ(used(read({{"a.csv", plain(0, 500)}, {"b.csv", other}})).size(), 1000);
}

TEST_F(CheckedRecordings, OtherRatesAndUnitsAreNamedWithBothFiles) {
  const auto log = [&](int begin, std::int64_t first, int step, const char* unit) {
    return table(fmt::format("time,y\ns,{}", unit), begin, begin + 100, [&](int i) {
      return fmt::format("{},{}", first + std::int64_t{step} * i, readings[i]);
    });
  };
  const std::string usual = log(0, 1'700'000'000, 60, "°C");
  read({{"a.csv", usual}, {"b.csv", log(100, 1'700'000'000'000, 60'000, "deg C")}});
  EXPECT_THAT(faults, IsEmpty());
  read({{"a.csv", usual}, {"b.csv", log(100, 1'700'000'000, 600, "°C")}});
  EXPECT_THAT(faults,
              ElementsAre(HasSubstr("b.csv are 10 min apart, but those of a.csv are 1 min")));
  read({{"a.csv", usual}, {"b.csv", log(100, 1'700'000'000, 60, "K")}});
  EXPECT_THAT(faults, ElementsAre(HasSubstr("y is in K in b.csv, but in °C in a.csv")));
}

TEST_F(CheckedRecordings, AUnitThatNoFileNamesIsDoubtedByItsValues) {
  const auto doubts = [&](double factor, double shift) {
    const auto row = [&](int i) { return fmt::to_string(factor * readings[i] + shift); };
    return read({{"a.csv", plain(0, 500)}, {"b.csv", table("y", 500, 900, row)}})
        .remarks.warnings.size();
  };
  EXPECT_EQ(doubts(1.8, 32) + doubts(1, 273.15) + doubts(0.001, 0), 3);
  EXPECT_EQ(doubts(1, 10) + doubts(2, -20) + doubts(1, 1e4), 0);
}

TEST_F(CheckedRecordings, RunsAreToldByACounterOrTheirNamesButNotByTheClock) {
  const auto starts = [&](const std::string& header, const std::function<std::string(int)>& cells) {
    const auto row = [&](int i) { return fmt::format("{},{}", cells(i), readings[i]); };
    return read({{"a.csv", table(header + ",y", 0, 300, row)}}).all.at(0).run_starts;
  };
  const auto counter = [](int i) { return fmt::to_string(0.5 * (i < 90 ? i : (i - 90) % 120)); };
  for (const char* name : {"step", "t", "Time (s)", "cycle", "frame_number"})
    EXPECT_THAT(starts(name, counter), ElementsAre(90, 210)) << name;
  EXPECT_THAT(starts("Run ID", [](int i) { return fmt::format("r{}", i / 100); }),
              ElementsAre(100, 200));
  EXPECT_THAT(starts("run", [](int i) { return fmt::to_string(i / 50 % 2); }), IsEmpty());
  EXPECT_THAT(starts("hour", [](int i) { return fmt::to_string((i + 5) % 24); }), IsEmpty());
  EXPECT_THAT(starts("level", counter), IsEmpty());
  EXPECT_THAT(starts("time,step", [](int i) { return fmt::format("{},{}", i, i % 20); }),
              IsEmpty());
}

TEST_F(CheckedRecordings, ALikelyCodeIsAFaultUntilMissingIsSetAndThenIsNoReading) {
  const auto with = [&](const std::string& code) -> Files {
    const auto row = [&](int i) { return i / 5 == 20 ? code : fmt::to_string(readings[i]); };
    return {{"a.csv", table("y", 0, 1000, row)}};
  };
  for (const char* code : {"-200", "9999", "-999.9", "-1", "850"}) {
    read(with(code));
    EXPECT_THAT(faults,
                ElementsAre(HasSubstr(fmt::format("a.csv, row 101: {} in the column y", code))));
    EXPECT_EQ(used(read(with(code), {.missing = {code}})).size(), 995);
    EXPECT_THAT(faults, IsEmpty());
    EXPECT_EQ(used(read(with(code), {.missing = {"none"}})).size(), 1000);
    EXPECT_THAT(faults, IsEmpty());
  }
  EXPECT_EQ(used(read(with("ERR"), {.missing = {"ERR"}})).size(), 995);
  EXPECT_EQ(used(read(with("0.0"), {.missing = {"Y=0"}})).size(), 995);
  EXPECT_EQ(used(read(with("0.0"), {.missing = {"x=0"}})).size(), 1000);
}

TEST_F(CheckedRecordings, AMissingInputIsHeldForFiveRowsAndIsAGapAfterThat) {
  const auto row = [&](int i) {
    const bool is_missing = i == 0 || (i >= 100 && i < 105) || (i >= 200 && i < 220);
    return fmt::format("{},{}", readings[i],
                       !is_missing  ? fmt::to_string(i % 9)
                       : i % 2 == 0 ? ""
                                    : "NaN");
  };
  std::vector<std::int64_t> ends;
  const Recordings found = read({{"a.csv", table("y,x", 0, 1000, row)}});
  for (const Stretch& one : found.splits.at(Split::train))
    ends.insert(ends.end(), {one.rows.begin, one.rows.end});
  EXPECT_THAT(ends, ElementsAre(1, 205, 220, 704));
}

TEST_F(CheckedRecordings, ASensorOrARunIsHeldOutByItsName) {
  const auto tested = [&](const char* column, const char* name) {
    const auto row = [&](int i) {
      return fmt::format("{},{}", std::array{"a", "b", "c"}.at(i / 100), readings[i]);
    };
    query.test = {name};
    Recordings found = read({{"log.txt", table(fmt::format("{},y", column), 0, 300, row)},
                             {"README.txt", "Of the pump.\ny\nis its flow.\n"}});
    EXPECT_EQ(used(found).size(), 300);
    std::erase_if(found.splits, [](const auto& split) { return split.first != Split::test; });
    return used(found);
  };
  for (const char* column : {"sensor", "run"}) {
    for (const char* name : {"b", "log.txt#b"})
      EXPECT_EQ(tested(column, name), std::multiset(&readings[100], &readings[200])) << column;
    EXPECT_ERROR(tested(column, "d"), Misuse, "sensors and runs are log.txt#a, log.txt#b");
  }
}

TEST_F(CheckedRecordings, SwitchesLimitsAndIdleMachinesAreNoCodes) {
  read({{"a.csv", table("y,pwm,direction,clipped,rpm,cosine", 0, 1000, [&](int i) {
           return fmt::format("{},{},{},{},{},{}", readings[i], 255 * (i % 2), i % 3 - 1,
                              std::min(255.0, 12.5 * readings[i]),
                              i % 50 < 9 ? 0 : 1500 + readings[i],
                              std::max(-1.0, 1.2 * std::cos(i)));
         })}});
  EXPECT_THAT(faults, IsEmpty());
}

TEST_F(CheckedRecordings, AnInputThatIsMostlyMissingIsLeftOutInPlaceOfItsRows) {
  const auto row = [&](int i) { return fmt::format("{},{}", readings[i], i < 100 ? i : -200); };
  const Recordings found = read({{"a.csv", table("y,x", 0, 1000, row)}}, {.missing = {"-200"}});
  EXPECT_EQ(used(found).size(), 1000);
  EXPECT_THAT(found.remarks.notes, Contains("Left out, as they are mostly missing: x."));
}

}  // namespace
}  // namespace brood::datasets
