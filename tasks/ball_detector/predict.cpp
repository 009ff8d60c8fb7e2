#include "tasks/ball_detector/predict.hpp"

#include "common/files.hpp"
#include "common/log.hpp"
#include "tasks/ball_detector/patches.hpp"
#include "tasks/image.hpp"
#include "tasks/table.hpp"

namespace brood::ball {
namespace {

std::vector<fs::path> images_in(const std::vector<fs::path>& paths) {
  std::vector<fs::path> all;
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    if (!fs::is_directory(path)) {
      all.push_back(path);
      continue;
    }
    const std::vector<std::string> images = find_images(path);
    if (images.empty()) throw Error("{} holds no PNG or JPEG file", path.string());
    for (const std::string& image : images) all.push_back(path / image);
  }
  return all;
}

/// `./` keeps a spreadsheet from taking a name for a formula, and names the same file.
std::string file_field(const std::string& file) {
  return csv_field(csv_text(file) == csv_field(file) ? file : "./" + file);
}

std::string row_for(const nn::OnnxModel& model, const fs::path& file, bool resize) {
  const nn::Shape shape = model.input();
  Image image = with_channels(read_image(file), shape.channels);
  const nn::Shape own{.height = image.height, .width = image.width, .channels = shape.channels};
  if (own != shape && !resize) {
    throw Error("{} is {}x{}, but the model takes {}x{}; pass --resize to scale it", file.string(),
                own.width, own.height, shape.width, shape.height);
  }
  if (own != shape) image = scaled(image, whole(image), shape.width, shape.height);
  const std::vector<float> outputs = model.predict(image.pixels);
  if (outputs.size() == 1) return fmt::format("{},{}\n", file_field(file), outputs[0]);
  const Circle circle = Circle::from_outputs(outputs, own);
  return fmt::format("{},{:.4f},{:.4f},{:.4f}\n", file_field(file), circle.x, circle.y, circle.r);
}

}  // namespace

void predict_files(const nn::OnnxModel& model, const std::vector<fs::path>& paths, bool resize,
                   std::ostream& out) {
  const std::vector<fs::path> files = images_in(paths);
  out << (model.outputs() == 1 ? "file,score\n" : "file,x,y,r\n");
  int skipped = 0;
  for (auto file = files.begin(); file != files.end() && out; ++file) {
    try {
      out << row_for(model, *file, resize);
    } catch (const Error& error) {
      log::warn("{}", error.what());
      ++skipped;
    }
  }
  if (skipped > 0) throw Error("{} of {} images could not be used", skipped, files.size());
}

}  // namespace brood::ball
