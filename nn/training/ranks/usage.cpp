#include "nn/training/ranks/usage.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace brood::nn::ranks {
namespace {

constexpr std::size_t max_slices = 300;

}  // namespace

void Usage::spend(Activity activity, Seconds time) {
  double now = seconds();
  const double end = now + time.count();
  totals[static_cast<std::size_t>(activity)] += time.count();
  for (; end > max_slices * slice_seconds; slice_seconds *= 2) {
    std::vector<Split> merged((timeline.size() + 1) / 2);
    for (std::size_t i = 0; i < timeline.size(); ++i)
      std::ranges::transform(merged[i / 2], timeline[i], merged[i / 2].begin(), std::plus());
    timeline = std::move(merged);
  }
  for (auto slice = static_cast<std::size_t>(now / slice_seconds); now < end; ++slice) {
    const double until = std::min(end, static_cast<double>(slice + 1) * slice_seconds);
    timeline.resize(std::max(timeline.size(), slice + 1));
    timeline[slice][static_cast<std::size_t>(activity)] += until - now;
    now = until;
  }
}

Json Usage::summary() const {
  Json json{{"parameters", parameters},
            {"forward_messages", forward_messages},
            {"backward_messages", backward_messages},
            {"bytes", bytes}};
  for (std::size_t i = 0; i < totals.size(); ++i)
    json[activity_names[i] + std::string("_seconds")] = totals[i];
  return json;
}

std::string usage_table(const std::vector<Usage>& ranks) {
  const auto row = [](auto... cells) {
    return fmt::format("  {:<6}{:>11}{:>15}{:>11}{:>9}{:>11}{:>15}{:>8}\n", cells...);
  };
  std::string table = row("rank", "parameters", "sent forward", "sent back", "MB", "computing",
                          "communicating", "idle");
  for (int rank = 0; const Usage& usage : ranks) {
    const auto share = [&](int i) {
      return fmt::format("{:.1f}%", 100 * usage.totals.at(i) / usage.seconds());
    };
    table += row(rank++, usage.parameters, usage.forward_messages, usage.backward_messages,
                 usage.bytes / 1'000'000, share(0), share(1), share(2));
  }
  return table;
}

std::string timeline_svg(const std::vector<Usage>& ranks) {
  constexpr std::array colours{"#2a9d8f", "#e0922a", "#dde1e6"};
  constexpr double left = 70;
  constexpr double width = 800;
  constexpr double height = 80;
  constexpr double pitch = height + 12;
  const double longest = std::ranges::max(ranks, {}, &Usage::seconds).seconds();
  std::string shapes;
  const auto box = [&](double x, double y, double w, double h, const char* colour) {
    shapes +=
        fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x,
                    y, w, h, colour);
  };
  const auto text = [&](double x, double y, const std::string& words) {
    shapes += fmt::format("<text x=\"{}\" y=\"{}\">{}</text>\n", x, y, words);
  };
  for (int i = 0; i < std::ssize(colours); ++i) {
    box(left + 150 * i, 10, 12, 12, colours.at(i));
    text(left + 150 * i + 18, 21, activity_names.at(i));
  }
  double top = 34;
  for (int rank = 0; const Usage& usage : ranks) {
    text(10, top + height / 2, fmt::format("rank {}", rank++));
    for (double x = left; const Usage::Split& slice : usage.timeline) {
      const double seconds = slice[0] + slice[1] + slice[2];
      double y = top + height;
      for (std::size_t i = 0; i < slice.size() && seconds > 0; ++i) {
        y -= height * slice[i] / seconds;
        box(x, y, width * seconds / longest + 0.2, height * slice[i] / seconds, colours[i]);
      }
      x += width * seconds / longest;
    }
    top += pitch;
  }
  for (int tick = 0; tick <= 4; ++tick)
    text(left + width * tick / 4 - 8, top + 6, fmt::format("{:.3g} s", longest * tick / 4));
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="13" )"
      R"(shape-rendering="crispEdges" style="background:#fff">{}</svg>)",
      left + width + 50, top + 20, shapes);
}

}  // namespace brood::nn::ranks
