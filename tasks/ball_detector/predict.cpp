#include "tasks/ball_detector/predict.hpp"

#include "common/files.hpp"
#include "common/log.hpp"
#include "tasks/image.hpp"
#include "tasks/table.hpp"

namespace brood::ball {
namespace {

std::vector<fs::path> images_in(const std::vector<fs::path>& paths) {
  std::vector<fs::path> all;
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    const std::vector<fs::path> images =
        fs::is_directory(path) ? find_images(path) : std::vector{path};
    if (images.empty()) throw Error("{} holds no PNG or JPEG file", path.string());
    all.insert(all.end(), images.begin(), images.end());
  }
  return all;
}

/// `./` keeps a spreadsheet from taking a name for a formula, and names the same file.
std::string file_field(const std::string& file) {
  return csv_field(csv_text(file) == csv_field(file) ? file : "./" + file);
}

std::string row_for(const nn::OnnxModel& model, const fs::path& file) {
  const nn::Shape shape = model.input();
  const Image image = with_channels(read_image(file), shape.channels);
  if (image.height != shape.height || image.width != shape.width) {
    throw Error("{} is {}x{}, but the model takes {}x{}", file.string(), image.width, image.height,
                shape.width, shape.height);
  }
  const std::vector<float> outputs = model.predict(image.pixels);
  if (outputs.size() == 1) return fmt::format("{},{}\n", file_field(file), outputs[0]);
  const Circle circle = Circle::from_outputs(outputs, shape);
  return fmt::format("{},{:.4f},{:.4f},{:.4f}\n", file_field(file), circle.x, circle.y, circle.r);
}

}  // namespace

void predict_files(const nn::OnnxModel& model, const std::vector<fs::path>& paths,
                   std::ostream& out) {
  if (model.outputs() != 1 && model.outputs() != 3) {
    throw Error("the model has {} outputs; a classifier has 1 and a positioner 3", model.outputs());
  }
  const std::vector<fs::path> files = images_in(paths);
  out << (model.outputs() == 1 ? "file,score\n" : "file,x,y,r\n");
  int skipped = 0;
  for (auto file = files.begin(); file != files.end() && out; ++file) {
    try {
      out << row_for(model, *file);
    } catch (const Error& error) {
      log::warn("{}", error.what());
      ++skipped;
    }
  }
  if (skipped > 0) throw Error("{} of {} images could not be used", skipped, files.size());
}

Scores score_model(const nn::OnnxModel& model, Role role, const Patches& patches) {
  constexpr std::size_t patches_at_once = 64;
  std::vector<float> outputs;
  for (std::span<const std::uint8_t> rest = patches.pixels; !rest.empty();) {
    const std::size_t bytes = std::min(rest.size(), patches_at_once * patches.shape.size());
    std::ranges::copy(model.predict(rest.first(bytes)), std::back_inserter(outputs));
    rest = rest.subspan(bytes);
  }
  return score(role, patches, outputs);
}

}  // namespace brood::ball
