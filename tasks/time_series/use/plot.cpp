#include "tasks/time_series/use/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/images/drawing.hpp"

namespace brood::series {
namespace {

using datasets::Colour;

constexpr int plot_width = 900;
constexpr int chart_height = 260;
constexpr int title_height = 34;
constexpr int left_margin = 80;
constexpr int chart_margin = 22;
constexpr Colour paper_colour{255, 255, 255};
constexpr Colour axis_colour{220, 224, 230};
constexpr Colour truth_colour{150, 158, 168};
constexpr Colour forecast_colour{240, 150, 40};

struct Pixel {
  int x = 0;
  int y = 0;
};

void draw_line(Image& image, Pixel from, Pixel to, Colour colour) {
  const Image pen = datasets::filled_image(2, 2, colour);
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  for (int step = 0; step <= steps; ++step) {
    datasets::paste(image, pen, from.x + (to.x - from.x) * step / steps,
                    from.y + (to.y - from.y) * step / steps);
  }
}

Image chart_of(const PlottedColumn& column) {
  auto [low, high] = std::ranges::minmax(column.forecasts);
  for (const double truth : column.truths) {
    low = std::fmin(low, truth);
    high = std::fmax(high, truth);
  }
  const int last = std::max(static_cast<int>(column.truths.size()) - 1, 1);
  const auto pixel_of = [&](int step, double value) {
    const double depth = high > low ? (high - value) / (high - low) : 0.5;
    return Pixel{left_margin + (plot_width - left_margin - chart_margin) * step / last,
                 chart_margin + static_cast<int>(depth * (chart_height - 2 * chart_margin))};
  };

  // Enough to tell the levels of a meter apart, as far as the margin has room.
  const double ratio = std::max(std::abs(low), std::abs(high)) / (high > low ? high - low : 1);
  const int digits = std::clamp(static_cast<int>(std::log10(1 + ratio)) + 3, 5, 10);
  Image image = datasets::filled_image(plot_width, chart_height, paper_colour);
  for (const double level : {low, (low + high) / 2, high}) {
    const Pixel start = pixel_of(0, level);
    draw_line(image, start, pixel_of(last, level), axis_colour);
    datasets::draw_text(image, 6, start.y - 3, fmt::format("{:.{}g}", level, digits), paper_colour);
  }
  const auto draw_curve = [&](const std::vector<double>& values, Colour colour) {
    for (int step = 0; step < std::ssize(values); ++step) {
      if (std::isnan(values[step])) continue;
      const int before = step > 0 && !std::isnan(values[step - 1]) ? step - 1 : step;
      draw_line(image, pixel_of(before, values[before]), pixel_of(step, values[step]), colour);
    }
  };
  draw_curve(column.truths, truth_colour);
  draw_curve(column.forecasts, forecast_colour);
  datasets::draw_text(image, left_margin, 4, "forecast", forecast_colour);
  datasets::draw_text(image, left_margin + 60, 4, column.name, truth_colour);
  return image;
}

}  // namespace

Image plot_forecasts(std::string_view title, const std::vector<PlottedColumn>& columns) {
  Image image = datasets::filled_image(
      plot_width, title_height + chart_height * static_cast<int>(columns.size()), paper_colour);
  datasets::draw_text(image, 6, 6, title, paper_colour, title.size() < 74 ? 2 : 1);
  for (int top = title_height; const PlottedColumn& column : columns) {
    datasets::paste(image, chart_of(column), 0, top);
    top += chart_height;
  }
  return image;
}

}  // namespace brood::series
