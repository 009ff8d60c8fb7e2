#include "cli/demo_picture.hpp"

#include "datasets/images/drawing.hpp"
#include "datasets/images/drawn_files.hpp"
#include "producer/report/individual.hpp"
#include "tasks/images/frame_detector/head.hpp"
#include "tasks/images/frame_detector/render.hpp"
#include "tasks/images/running.hpp"

namespace brood::cli {

std::optional<fs::path> draw_demo_picture(const fs::path& study) {
  producer::StudyReader reader({study});
  const auto best = reader.tally().best;
  if (reader.definition().problem.name != frames::problem_name || !best) return std::nullopt;
  const RunnableModel model =
      images::runnable(std::make_shared<nn::Model>(required_model(reader, best->id, "a picture")));
  const auto head = frames::make_head(model.description);

  const TemporaryFolder rendered;
  frames::render_frames(rendered.path(), 4, 2);  // The demo's own frames have the seed 1.
  Image sheet;
  for (int place = 0; const std::string& name : find_images(rendered.path())) {
    const Image frame = read_image(rendered.path() / name);
    Image picture;
    head->predict(model, scaled(frame, whole(frame), 2 * frame.width, 2 * frame.height), &picture);
    if (place == 0) sheet = datasets::filled_image(2 * picture.width, 2 * picture.height, {});
    datasets::paste(sheet, picture, place % 2 * picture.width, place / 2 * picture.height);
    ++place;
  }
  fs::path file = datasets::free_name_like(study / "found-boxes.png");
  datasets::write_drawing(file, sheet);
  return file;
}

}  // namespace brood::cli
