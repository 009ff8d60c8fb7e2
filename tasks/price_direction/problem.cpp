#include <ranges>

#include "common/files.hpp"
#include "datasets/audit.hpp"
#include "datasets/tables/price_file.hpp"
#include "tasks/contract/families/vector.hpp"
#include "tasks/price_direction/days.hpp"
#include "tasks/price_direction/price_direction.hpp"

namespace brood::prices {
namespace {

constexpr std::string_view no_forecast =
    "The training reward is a fit to past days, and no forecast.";

class PriceDirection : public WeightVectorProblem {
 public:
  explicit PriceDirection(const Json& settings) : hidden_(settings.at("hidden")) {}

  std::size_t dimensions() const override { return weight_count(hidden_); }

  /// Xavier's ranges, and no biases.
  Point random_point(Random& random) const override {
    const double inner = std::sqrt(6 / static_cast<double>(window + hidden_));
    const double outer = std::sqrt(6 / static_cast<double>(hidden_ + move_count));
    Point point(dimensions());
    for (std::size_t i = 0; i < hidden_ * weights_per_unit; ++i) {
      const std::size_t place = i % weights_per_unit;
      if (place != window) point[i] = random.uniform(-1, 1) * (place < window ? inner : outer);
    }
    return point;
  }

  Json test_metrics(const Genome& genome, const DataFiles& data) const override {
    if (!data.test) return nullptr;
    const Days days(read_file(*data.test));
    return {{"reward", days.reward(weights_in(genome))}, {"always_stay", days.stay_reward()}};
  }

 private:
  double mutated(std::size_t, double value, Random& random) const override {
    return value + 0.3 * random.normal();
  }

  std::size_t hidden_;
};

std::optional<Day> day_setting(const Json& settings, const std::string& name) {
  const std::string text = settings.at(name);
  if (text.empty()) return std::nullopt;
  const auto day = day_in(text, DateOrder::day_first);
  if (!day || text_of(*day) != text)
    throw Misuse("{} must be a date like 2014-12-31, not \"{}\"", name, text);
  return day;
}

double deviation_of_differences(const std::vector<double>& closes) {
  const auto count = static_cast<double>(closes.size() - 1);
  const double mean = (closes.back() - closes.front()) / count;
  double squares = 0;
  for (std::size_t day = 1; day < closes.size(); ++day)
    squares += std::pow(closes[day] - closes[day - 1] - mean, 2);
  return std::sqrt(squares / count);
}

/// The closes from `train_from` on. The last one only settles the day before it.
struct SplitPrices {
  SplitPrices(const Json& settings, const fs::path& file) {
    const auto from = day_setting(settings, "train_from");
    const auto until = day_setting(settings, "train_until");
    prices = datasets::read_prices(file, settings);
    if (prices.closes.empty()) throw Error("{} has no row with a date and a close", file.string());
    for (const auto& [day, close] : prices.closes) {
      if (from && day < *from) continue;
      dates.push_back(day);
      closes.push_back(close);
    }
    scored = std::max<std::size_t>(closes.size(), 1) - 1;
    training = until ? std::min<std::size_t>(
                           scored, std::ranges::upper_bound(dates, *until) - dates.begin())
                     : scored * 7 / 10;
    if (training < 2) {
      throw Error("{} runs from {} to {}, which leaves too few days to train on{}", file.string(),
                  text_of(prices.closes.begin()->first), text_of(prices.closes.rbegin()->first),
                  from || until ? "; change the problem's train_from and train_until" : "");
    }
    if (prices.days_without_close > 0)
      remarks.notes.push_back(
          fmt::format("Days left out for want of a close: {}.", prices.days_without_close));
  }

  datasets::Prices prices;
  std::vector<Day> dates;
  std::vector<double> closes;
  std::size_t training = 0;  // Days. The test has the rest of those that are `scored`.
  std::size_t scored = 0;
  datasets::Remarks remarks;
};

datasets::Audit audit_prices(const Json& settings, const fs::path& file) {
  const SplitPrices days(settings, file);
  datasets::Audit audit{.remarks = days.remarks};
  const auto add = [&](Split split, std::size_t first, std::size_t end) {
    if (first == end) return;
    audit.of(split).counts.push_back({.name = "days", .count = end - first});
    audit.of(split).files.push_back(fmt::format("{}, {} to {}", file.filename().string(),
                                                text_of(days.dates[first]),
                                                text_of(days.dates[end - 1])));
  };
  add(Split::train, 0, days.training);
  add(Split::test, days.training, days.scored);
  return audit;
}

Data load_prices(const Json& settings, const fs::path& file, const fs::path&) {
  const auto [prices, dates, closes, training, scored, remarks] = SplitPrices(settings, file);
  const std::vector seen(closes.begin(),
                         closes.begin() + static_cast<std::ptrdiff_t>(training) + 1);
  const double deviation = deviation_of_differences(seen);
  const double scale = deviation > 0 ? deviation : 1;
  Data data{.training = Days::pack(seen, 0, scale),
            .test = training < scored ? Days::pack(closes, training, scale) : "",
            .summary = {},
            .fingerprint = prices.fingerprint()};

  const auto describe = [&](std::string_view title, const std::string& packed, std::size_t first) {
    const Days days(packed);
    return fmt::format(
        "{}: {} days from {} to {}, of which always answering \"stay\" gets {:.1f}%.", title,
        days.size(), text_of(dates[first]), text_of(dates[first + days.size() - 1]),
        100 * days.stay_reward());
  };
  Json& notes = data.summary["notes"];
  notes.push_back(describe("Training", data.training, 0));
  notes.push_back(data.test.empty() ? "No later day is left to test on."
                                    : describe("Test", data.test, training));
  for (const std::string& note : remarks.notes) notes.push_back(note);
  notes.push_back(no_forecast);
  return data;
}

Declaration price_settings() {
  return {
      Setting::integer("hidden", 64, 1, 1024, "Units in the hidden layer."),
      Setting::text("train_from", "", 0, 100,
                    "The first training day, like 2011-01-01. Without it, the file's first."),
      Setting::text("train_until", "", 0, 100,
                    "The last one; the later days are the test. Without it, 70% are for training."),
      Setting::text("date_column", "", 0, 200, "Its name, if that is an unusual one."),
      Setting::text("close_column", "", 0, 200, "Its name, if that is an unusual one."),
      Setting::choice("date_order", {"auto", "day_first", "month_first"},
                      "How to read 01/02/2024, where the file leaves that open."),
      Setting::choice("decimal_mark", {"auto", "point", "comma"},
                      "How to read 1,234, where the file leaves that open.")};
}

}  // namespace

ProblemKind problem_kind() {
  return {.name = "price_direction",
          .help = "Fits a network to the ups and downs of a share's past closes. No forecast.",
          .settings = price_settings(),
          .make = [](const Json& settings, const Json&) -> std::unique_ptr<Problem> {
            return std::make_unique<PriceDirection>(settings);
          },
          .load_data = load_prices,
          .audit = audit_prices,
          .precedence = 1,
          .has_large_genomes = true,
          .algorithm = [](const Json&) { return std::string("vopaes"); },
          .algorithm_defaults = {{"sigma", 0.02}, {"first_sigma", 0.02}},
          .caveat = std::string(no_forecast)};
}

}  // namespace brood::prices
