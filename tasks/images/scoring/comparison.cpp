#include "tasks/images/scoring/comparison.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "common/log.hpp"

namespace brood::images {
namespace {

/// With fewer recordings, the groups are runs of neighbouring images.
constexpr std::size_t least_recordings = 10;
constexpr std::size_t usual_runs = 20;
constexpr std::size_t most_groups = 40;
constexpr std::size_t least_groups = 5;

/// The 97.5% quantile of Student's t, by Fisher's series, which is within 0.5% from 4 degrees on.
double student_quantile(double degrees) {
  return 1.96 + (2.3723 + (2.8227 + 2.556 / degrees) / degrees) / degrees;
}

std::vector<Selection> runs_within(const std::vector<Selection>& parts, std::size_t images) {
  std::vector<Selection> runs;
  for (const Selection& part : parts) {
    const auto count =
        std::clamp<std::size_t>((usual_runs * part.size() + images / 2) / images, 1, part.size());
    const std::size_t first = runs.size();
    runs.resize(first + count);
    for (std::size_t i = 0; i < part.size(); ++i)
      runs[first + i * count / part.size()].push_back(part[i]);
  }
  return runs;
}

/// Each group is left out once, so the time of a comparison grows with their number.
std::vector<Selection> joined_to_most(const std::vector<Selection>& groups) {
  std::vector<Selection> joined(std::min(groups.size(), most_groups));
  for (std::size_t i = 0; i < groups.size(); ++i)
    std::ranges::copy(groups[i], std::back_inserter(joined[i * joined.size() / groups.size()]));
  return joined;
}

std::vector<Selection> parts_among(std::vector<Selection> parts, const Selection& examples) {
  const std::set<std::size_t> chosen(examples.begin(), examples.end());
  for (Selection& part : parts)
    std::erase_if(part, [&](std::size_t i) { return !chosen.contains(i); });
  std::erase_if(parts, std::mem_fn(&Selection::empty));
  return parts;
}

/// Half of the 95% interval, by the jackknife. Each estimate is made without one of the groups.
double reach_of(const std::vector<double>& estimates, std::size_t groups) {
  // If a class lies in one group alone, nothing shows how much its figure varies.
  if (groups < least_groups || estimates.size() < groups) return HUGE_VAL;
  const auto count = static_cast<double>(groups);
  const double mean = std::reduce(estimates.begin(), estimates.end()) / count;
  double squares = 0;
  for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
  return student_quantile(count - 1) * std::sqrt(squares * (count - 1) / count);
}

}  // namespace

std::optional<Comparison> Comparison::of(const Scores& first, const Scores& second,
                                         const Selection& examples) {
  Comparison result{.headline = first.headline(), .images = examples.size()};
  std::set<std::string> names{result.headline.metric};
  for (const Scores* scores : {&first, &second}) {
    for (const auto& [name, classes] : scores->shares()) names.insert(name);
  }
  const std::array whole{first.metrics_of(examples), second.metrics_of(examples)};
  for (const std::string& name : names) {
    const auto before = number_among(whole[0], name);
    const auto after = number_among(whole[1], name);
    if (before && after) {
      result.metrics[name] = {.first = *before, .second = *after};
    } else if (before || after) {
      result.unmatched_metrics.push_back(name);
    }
  }
  if (!result.metrics.contains(result.headline.metric)) return std::nullopt;

  std::vector<Selection> recordings;
  for (const auto& [name, members] : first.recordings()) recordings.push_back(members);
  recordings = parts_among(std::move(recordings), examples);
  result.groups_are_recordings = recordings.size() >= least_recordings;
  const std::vector<Selection> groups = joined_to_most(
      result.groups_are_recordings
          ? recordings
          : runs_within(recordings.empty() ? parts_among(first.strata(), examples) : recordings,
                        examples.size()));
  result.groups = groups.size();

  std::map<std::string, std::vector<double>> estimates;
  for (std::size_t left_out = 0; left_out < groups.size() && groups.size() >= least_groups;
       ++left_out) {
    Selection rest;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (i != left_out) rest.insert(rest.end(), groups[i].begin(), groups[i].end());
    }
    const std::array part{first.metrics_of(rest), second.metrics_of(rest)};
    for (const std::string& name : names) {
      const auto before = number_among(part[0], name);
      const auto after = number_among(part[1], name);
      if (before && after) estimates[name].push_back(*after - *before);
    }
  }
  for (auto& [name, one] : result.metrics) {
    const double bound = result.headline.is_share ? 1 : HUGE_VAL;
    const double reach = reach_of(estimates[name], groups.size());
    one.low = std::max(one.second - one.first - reach, -bound);
    one.high = std::min(one.second - one.first + reach, bound);
  }
  return result;
}

std::string Comparison::verdict(const std::string& first, const std::string& second) const {
  const Difference& main = metrics.at(headline.metric);
  const bool is_clear = main.low > 0 || main.high < 0;
  const bool second_wins = (main.second > main.first) == headline.is_share;
  std::string text =
      is_clear ? fmt::format("The better model is {}.", second_wins ? second : first)
               : fmt::format("These {} images cannot tell which model is better.", images);
  text += fmt::format(" The {} is {:.3f} for {}, and {:.3f} for {}.\n", headline.title, main.first,
                      first, main.second, second);
  text += groups < least_groups
              ? "So few images give no interval."
              : fmt::format("With 95% confidence the difference is {:+.3f} to {:+.3f}, over {} {}.",
                            main.low, main.high, groups,
                            groups_are_recordings ? "groups of whole recordings"
                                                  : "runs of neighbouring images");
  if (!unmatched_metrics.empty()) {
    text +=
        fmt::format("\nOnly one of the models has {}, so their means are over different classes.",
                    fmt::join(unmatched_metrics, ", "));
  }
  return text;
}

std::string Comparison::table() const {
  std::string text = fmt::format("{:<28}{:>8}{:>8}{:>12}   {}\n", "", "first", "second",
                                 "difference", "95% interval");
  for (const auto& [name, one] : metrics) {
    text += fmt::format("{:<28}{:>8.3f}{:>8.3f}{:>+12.3f}   {:+.3f} to {:+.3f}\n",
                        log::one_line(boost::replace_all_copy(name, "_", " ")), one.first,
                        one.second, one.second - one.first, one.low, one.high);
  }
  return text;
}

Json Comparison::to_json(const std::string& first, const std::string& second) const {
  Json json{{"metric", headline.metric}, {"images", images}, {"verdict", verdict(first, second)}};
  for (const auto& [name, one] : metrics) {
    json["first"][name] = one.first;
    json["second"][name] = one.second;
    json["differences"][name] = {
        {"difference", one.second - one.first}, {"low", one.low}, {"high", one.high}};
  }
  const Json main = json["differences"][headline.metric];
  json.update(main);
  return json;
}

}  // namespace brood::images
