#include "datasets/tables/recordings/recordings.hpp"

#include <fstream>

#include "datasets/tables/dates.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"

namespace brood::datasets {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The columns of a stamp, and their cells at a step in time.
struct StampForm {
  std::string header;
  std::function<std::string(int)> cells;
};

std::vector<StampForm> stamp_forms() {
  using fmt::format;
  const auto day = [](int step) {
    return text_of(Day(std::chrono::year(2024) / 2 / 20) + std::chrono::days(step));
  };
  return {
      {"when", [=](int i) { return format("{}T{:02}:00:00Z", day(i / 24), i % 24); }},
      {"Date", day},
      {"Date", [](int i) { return format("{}/{}/2024", 3 + i / 31, 1 + i % 31); }},
      {"Monat", [](int i) { return format("01.{:02}.{}", 1 + i % 12, 20 + i / 12); }},
      {"Date", [](int i) { return format("{}", 45'300 + i); }},
      {"Date,Time", [=](int i) { return format("{},{}:30", day(i / 24), i % 24); }},
      {"Date,Time", [=](int i) { return format("{},{:02}.00.00", day(i / 24), i % 24); }},
      {"Date,Time", [=](int i) { return format("{},10.{:02}.00", day(0), i); }},
      {"dteday,hr", [=](int i) { return format("{},{}", day(i / 24), i % 24); }},
      {"year,month", [](int i) { return format("{},{}", 1990 + i / 12, 1 + i % 12); }},
      {"Time",
       [](int i) { return format("{}:00:00 {}", (i + 11) % 12 + 1, i % 24 < 12 ? "AM" : "PM"); }},
      {"Time", [](int i) { return format("{:02}:00.0", (i + 50) % 60); }},
      {"timestamp", [](int i) { return format("20240301{:02}{:02}00", i / 6, i % 6 * 10); }},
      {"Time (s)", [](int i) { return format("\"{},{}\"", i / 10, i % 10); }},
      {"%time", [](int i) { return format("{}", 1'710'000'000'000'000'000 + i); }},
      {"received", [](int i) { return format("{}", 1'710'000'000'000 + 33L * i + i % 3); }},
      {"header.stamp.sec,header.stamp.nanosec",
       [](int i) { return format("{},{}", 17 + i / 4, i % 4 * 250'000'000); }},
      {"t", [](int i) { return format("{}", 0.5 * i); }}};
}

class RecordingFiles : public testing::Test {
 protected:
  Recordings read(const std::string& text, const RecordingFormat& format = {}) const {
    std::ofstream(file, std::ios::binary) << text;
    return read_recordings(file, {.outputs = {"y"}}, format);
  }

  static std::string log_of(const StampForm& form, const std::vector<int>& steps) {
    std::string text = form.header + ",y\n";
    for (const int step : steps) text += fmt::format("{},{}\n", form.cells(step), step % 7);
    return text;
  }

  TemporaryFolder folder;
  fs::path file = folder.path() / "a.csv";
};

TEST_F(RecordingFiles, StampsOfEveryFormAreCheckedOnEveryRow) {
  std::vector<int> even(40);
  std::iota(even.begin(), even.end(), 0);
  for (const StampForm& form : stamp_forms()) {
    SCOPED_TRACE(form.header + ": " + form.cells(1));
    EXPECT_THAT(read(log_of(form, even)).all.at(0).rows_after_gaps, IsEmpty());
    std::vector<int> steps = even;
    steps.erase(steps.begin() + 30);
    EXPECT_THAT(read(log_of(form, steps)).all.at(0).rows_after_gaps, ElementsAre(30));
    const Recording oldest_first = read(log_of(form, steps)).all.at(0);
    const Recording newest_first = read(log_of(form, {steps.rbegin(), steps.rend()})).all.at(0);
    EXPECT_EQ(newest_first.values, oldest_first.values);
    EXPECT_EQ(newest_first.stamps.times, oldest_first.stamps.times);
    EXPECT_THAT(newest_first.rows_after_gaps, ElementsAre(30));
    steps = even;
    std::swap(steps[20], steps[21]);
    EXPECT_ERROR(read(log_of(form, steps)), Error, "is out of order, as line 22 is later");
    steps[21] = steps[20];
    EXPECT_ERROR(read(log_of(form, steps)), Error, "repeats the stamp of line 22");
    EXPECT_EQ(read(log_of(form, steps), {.time_column = "none"}).all.at(0).rows(), 40);
  }
}

TEST_F(RecordingFiles, SummerTimeAndIdleWeekendsAreNoGaps) {
  for (const char* text :
       {"time,y\n2024-10-27 01:00+02:00,1\n2024-10-27 02:00+02:00,2\n2024-10-27 02:00+01:00,3\n",
        "date,y\n2024-02-29,1\n2024-03-01,2\n2024-03-04,3\n2024-03-05,4\n"})
    EXPECT_THAT(read(text).all.at(0).rows_after_gaps, IsEmpty()) << text;
  EXPECT_ERROR(read("time,y\n0,1\n1,1\n5,1\n6,1\n9,1\n10,1\n19,1\n"), Error, "not evenly spaced");
  EXPECT_ERROR(read("time,y\n0,1\n1,1\n,1\n3,1\n"), Error, "line 4: \"\" in time is no time stamp");
}

TEST_F(RecordingFiles, AnEmptyRowIsAGapUnlessStampsSayOtherwise) {
  for (const char* text :
       {"y\n1\n2\n\n4\n5\n\n", "y\n1\n2\n\"\"\n4\n5", "x,y\n1,1\n\n2,2\n,\n4,4\n5,5"})
    EXPECT_THAT(read(text).all.at(0).rows_after_gaps, ElementsAre(2)) << text;
  EXPECT_THAT(read("time,y\n1,1\n,\n2,2\n").all.at(0).rows_after_gaps, IsEmpty());
}

TEST_F(RecordingFiles, EachSensorIsARecordingOfItsOwn) {
  std::string rows;
  for (int step = 0; step < 6; ++step) rows += fmt::format("{0},7,{0}\n{0}.01,8,1{0}\n", step);
  const Recordings found = read("time,Sensor ID,y\n" + rows);
  EXPECT_THAT(found.columns, ElementsAre("y"));
  EXPECT_EQ(found.all.at(1).name, "a.csv#8");
  EXPECT_THAT(found.all[1].values, ElementsAre(10, 11, 12, 13, 14, 15));
  EXPECT_ERROR(read("time,room,y\n" + rows), Error, "sensor_column");
  EXPECT_EQ(read("time,room,y\n" + rows, {.sensor_column = "Room"}).fingerprint(),
            found.fingerprint());
}

TEST_F(RecordingFiles, TheFingerprintIsOfTheNumbersHoweverTheyWereSaved) {
  const Fingerprint plain = read("a|b,c,y\n-1234.5,1,0.002\n0,2,3\n").fingerprint();
  for (const char* text :
       {"Log\r\n\r\nY;C;A|B\r\n°C;m/s2;-\r\n2E-3;1;-1.234,5\r\n3;2;-0\r\n;\r\n",
        "c\ty\ta|b\n1\t+.002\t\u22121,234.5\n2\t3\t0", "a|b,c,y\n(1234.5),1,0.002\n0-,2,3\n",
        "Log\na|b,c,y\nm,s,V\n-1234.5,1,0.002\nLog\na|b,c,y\nm,s,V\n0,2,3",
        "a|b,c,y\n-1234.5,1,0.002\n\ufeffa|b,c,y\n0,2,3",
        "\"a|b\",\"c\",\"y\"\n\"7\",-1234.5,1,0.002\n\"8\",0,2,3",
        "a|b;c;y;,,\n-1234,5;1;0,002;,\n0;2;3;,,\n;;;,,,",
        "note;y;a|b;c\nok;0,002;-1 234,5;1\nok;3;0;2\nTotal;9;9;9"})
    EXPECT_EQ(read(text).fingerprint(), plain) << text;
  EXPECT_THAT(read("a|b,c,y\n-1234.5,2,0.002\n0,1,3\n").fingerprint().changes_since(plain),
              testing::Optional(testing::HasSubstr("column c")));
}

TEST_F(RecordingFiles, ATitleWithADateHidesNoHeaderWhereNoColumnIsNamed) {
  read("# Exported: 2019-01-11\nx,y\n1,2\n3,\n5,6\n");
  EXPECT_THAT(read_recordings(file, {}, {}).columns, ElementsAre("x", "y"));
}

TEST_F(RecordingFiles, DecimalCommasWithoutQuotesAreNoRowNames) {
  EXPECT_ERROR(read("t,y\n1,20,5\n2,20,6\n"), Error, "there are 3 fields");
}

TEST_F(RecordingFiles, SwitchesAreInputsThatAStudyOfAnEarlierReleaseMayLack) {
  const Recordings found = read("y,pump,open\n1,ON,False\n2,off,TRUE\n");
  EXPECT_THAT(found.all.at(0).values, ElementsAre(1, 1, 0, 2, 0, 1));
  const Fingerprint without = read("y\n1\n2\n").fingerprint();
  EXPECT_THAT(found.fingerprint().changes_since(without),
              testing::Optional(testing::HasSubstr("new: column open")));
  Json released = without.to_json();
  released["parts"] = {{"column y", released["parts"]["column y"]}};
  EXPECT_EQ(found.fingerprint().changes_since(Fingerprint::from_json(released)), std::nullopt);
}

TEST_F(RecordingFiles, TheStampsOfLaterRowsFollowTheCalendar) {
  const auto after = [&](const std::vector<std::string>& stamps, int steps) {
    std::string text = "time,y\n";
    for (const std::string& stamp : stamps) text += stamp + ",1\n";
    const Recording one = read(text).all.at(0);
    return one.stamps.text(one.rows() - 1, steps, one.measures.rate);
  };
  EXPECT_EQ(after({"0", "0.1", "0.2", "0.3", "0.4"}, 3), "0.7");
  EXPECT_EQ(after({"23:55", "23:56", "23:57", "23:58", "23:59"}, 2), "00:01:00");
  EXPECT_EQ(after({"2023-08-31", "2023-09-30", "2023-10-31", "2023-11-30", "2023-12-31"}, 2),
            "2024-02-29");
  EXPECT_EQ(after({"2024-03-01", "2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07"}, 2),
            "2024-03-11");
  std::vector<std::string> zoned;
  std::vector<std::string> unix_millis;
  for (int i = 0; i < 5; ++i) {
    zoned.push_back(fmt::format("2024-02-29T{}:30-03:30", 19 + i));
    unix_millis.push_back(fmt::format("17000000{:05}", 500 * i));
  }
  EXPECT_EQ(after(zoned, 1), "2024-03-01 00:30:00-03:30");
  EXPECT_EQ(after(unix_millis, 2), "1700000003000");
}

TEST_F(RecordingFiles, ADamagedFileIsRefusedOrHasWholeRows) {
  for (const StampForm& form : stamp_forms()) {
    const FuzzCounts counts =
        fuzz(log_of(form, {0, 1, 2, 3, 5, 6}), 60, [&](const std::string& text) {
          const Recordings found = read(text);
          for (const Recording& one : found.all)
            EXPECT_EQ(one.values.size(), one.rows() * found.columns.size()) << text;
        });
    EXPECT_GT(counts.accepted, 0);
    EXPECT_GT(counts.refused, 0);
  }
}

}  // namespace
}  // namespace brood::datasets
