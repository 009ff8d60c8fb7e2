#include "tasks/images/frame_detector/input_size.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "tasks/contract/settings.hpp"

namespace brood::frames {
namespace {

/// Cells are up to so many pixels wide, and must cover the input.
constexpr int input_step = 8;
/// What a network with the finest cells spends on each pixel of its input.
constexpr double usual_macs_per_pixel = 200;
/// A box with a shorter mean side, in the input's pixels, is smaller than a cell.
constexpr double least_visible_side = 4;

}  // namespace

std::optional<Shape> fixed_input(const Json& settings) {
  const std::string text = settings.value("input", "");
  if (text.empty()) return std::nullopt;
  std::smatch sides;
  if (!std::regex_match(text, sides, std::regex(R"( *(\d{1,5}) *(?:[xX*]|×) *(\d{1,5}) *)")))
    throw SettingError("input",
                       fmt::format("must be a width and a height like 320x240, not {}", text));
  const Shape input{.height = std::stoi(sides[2]), .width = std::stoi(sides[1]), .channels = 1};
  for (const int side : {input.width, input.height}) {
    if (side >= 32 && side <= 2048 && side % input_step == 0) continue;
    throw SettingError("input",
                       fmt::format("needs sides that are multiples of {} from 32 to 2048, not {}",
                                   input_step, side));
  }
  return input;
}

double most_input_pixels(const Json& settings, int channels) {
  if (const std::optional<Shape> input = fixed_input(settings)) return input->pixels();
  const double least_macs_per_pixel = channels == 1 ? 50 : 100;
  return std::max(64.0 * 64, settings.at("max_macs").get<double>() / least_macs_per_pixel);
}

void remark_on_small_boxes(datasets::LabelledFrames& data, const Json& settings) {
  const std::optional<Shape> input = fixed_input(settings);
  const double max_macs = settings.at("max_macs");
  const double pixels = input ? input->pixels() : max_macs / usual_macs_per_pixel;
  // For each box, the pixels that an input needs for the box to be visible.
  std::vector<std::vector<double>> needs(data.classes.size());
  for (const datasets::Frame& frame : data.frames) {
    const double own_pixels = 1.0 * frame.width * frame.height;
    for (const datasets::Box& box : frame.boxes) {
      const double share = box.width * box.height / own_pixels;
      needs[box.label].push_back(std::min(own_pixels, std::pow(least_visible_side, 2) / share));
    }
  }
  for (std::size_t label = 0; std::vector<double>& of_class : needs) {
    const std::string& name = data.classes[label++];
    std::ranges::sort(of_class, std::greater());
    const auto too_small =
        std::ranges::count_if(of_class, [&](double one) { return one > pixels; });
    if (4 * too_small <= std::ssize(of_class)) continue;
    const double wanted = of_class[of_class.size() / 10];
    data.remarks.notes.push_back(fmt::format(
        "{} of the {} boxes of {} are under {} pixels in {}, so many of them will be missed. {}",
        too_small, of_class.size(), name, least_visible_side,
        input ? fmt::format("an input of {}x{}", input->width, input->height)
              : fmt::format("the input that {} MACs afford", max_macs),
        input ? fmt::format("They need an input with {:.1f} times the sides.",
                            std::sqrt(wanted / pixels))
              : fmt::format("They need about --max-macs {:.0f}.",
                            std::ceil(wanted * usual_macs_per_pixel / 1e6) * 1e6)));
  }
}

}  // namespace brood::frames
