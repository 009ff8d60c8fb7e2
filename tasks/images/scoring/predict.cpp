// `brood predict`, on images and videos.
#include <ostream>

#include "common/csv_output.hpp"
#include "common/progress.hpp"
#include "datasets/images/drawn_files.hpp"
#include "datasets/video/drawn_video.hpp"
#include "datasets/video/video_file.hpp"
#include "tasks/images/running.hpp"
#include "tasks/images/scoring/commands.hpp"
#include "tasks/images/scoring/picture_names.hpp"

namespace brood::images {
namespace {

struct InputFile {
  bool is_video() const { return is_video_file(name); }

  fs::path path;
  fs::path name;          // Below the folder that was named.
  fs::path drawing = {};  // Empty without `--draw`.
};

/// A folder gives its videos only if it has no images, as videos add columns.
std::vector<std::string> inputs_in(const fs::path& folder) {
  std::vector<std::string> images;
  std::vector<std::string> videos;
  for (const std::string& file : find_files(folder)) {
    if (is_image_file(file)) images.push_back(file);
    if (is_video_file(file)) videos.push_back(file);
  }
  if (images.empty() && videos.empty())
    throw Error("{} holds no image file and no video", folder.string());
  if (!images.empty() && !videos.empty())
    log::info("{} has images, so its videos are left out; name those too", folder.string());
  return images.empty() ? videos : images;
}

std::vector<InputFile> inputs_of(const PredictRequest& request) {
  std::vector<InputFile> all;
  for (const fs::path& path : request.paths) {
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    const bool is_folder = fs::is_directory(path);
    const fs::path folder = is_folder ? path : fs::absolute(path).parent_path();
    if (fs::exists(request.draw) && fs::equivalent(request.draw, folder))
      throw Misuse("--draw would write over the images in {}; name another folder",
                   folder.string());
    if (!is_folder) {
      all.push_back({path, path.filename()});
      continue;
    }
    for (const std::string& name : inputs_in(path)) all.push_back({path / name, name});
  }
  if (request.draw.empty()) return all;
  PictureNames drawings(request.draw);
  for (InputFile& file : all) {
    file.drawing = drawings.next("", file.name, file.is_video() ? ".webm" : ".png");
    (file.is_video() ? datasets::DrawnVideo::require_may_write
                     : datasets::require_may_draw_to)(file.drawing);
  }
  return all;
}

class Prediction {
 public:
  Prediction(HeadMaker make_head, const RunnableModel& model, const PredictRequest& request,
             std::ostream& out)
      : head_(head_of(make_head, model, request.threshold)),
        model_(model),
        range_(range_in(model.description)),
        resizes_(request.resize || head_->takes_any_size()),
        files_(inputs_of(request)),
        has_videos_(std::ranges::any_of(files_, &InputFile::is_video)),
        out_(out) {}

  void run() {
    out_ << "file," << head_->columns() << (has_videos_ ? ",frame,seconds\n" : "\n");
    std::size_t skipped = 0;
    for (auto file = files_.begin(); file != files_.end() && out_; ++file) {
      if (!(file->is_video() ? on_video(*file) : on_image(*file))) ++skipped;
    }
    if (skipped > 0) {
      throw Error("{} of {} {} could not be used", skipped, files_.size(),
                  has_videos_ ? "files" : "images");
    }
  }

 private:
  /// These two give false for a file that cannot be used.
  bool on_image(const InputFile& file) {
    Image image;
    try {
      image = read_image(file.path, range_);
      require_fitting(image, file);
    } catch (const Error& error) {
      log::warn("{}", error.what());
      return false;
    }
    if (const auto values = image.source.values) {
      if (const auto reason = datasets::why_unsuited(*values, range_))
        log::warn("{}: {}", file.path.string(), *reason);
    }
    const Image picture = print_rows(file, image, has_videos_ ? ",," : "");
    if (!file.drawing.empty()) write_picture(file.drawing, picture);
    return true;
  }

  bool on_video(const InputFile& file) try {
    const datasets::VideoFile video(file.path);
    datasets::DrawnVideo drawn(file.drawing, video.rate());
    if (!file.drawing.empty()) fs::create_directories(file.drawing.parent_path());
    Progress progress(file.name, video.frame_count());
    video.read(1, [&](const datasets::VideoFrame& frame) {
      require_fitting(frame.image, file);
      Image picture =
          print_rows(file, frame.image, fmt::format(",{},{:.3f}", frame.number, frame.seconds));
      if (!file.drawing.empty()) drawn.add(std::move(picture));
      progress.advance();
      return out_.good();
    });
    drawn.finish();
    return true;
  } catch (const Misuse&) {
    throw;
  } catch (const Error& error) {
    log::warn("{}", error.what());
    return false;
  }

  void require_fitting(const Image& image, const InputFile& file) const {
    const Shape input = input_shape(model_);
    if (resizes_ || (image.width == input.width && image.height == input.height)) return;
    throw Error("{} is {}x{}, but the model takes {}x{}; pass --resize to scale it",
                file.path.string(), image.width, image.height, input.width, input.height);
  }

  /// Gives the picture to draw, if one is wanted.
  Image print_rows(const InputFile& file, const Image& image, std::string_view last_columns) {
    Image picture;
    for (const std::string& row :
         head_->predict(model_, image, file.drawing.empty() ? nullptr : &picture))
      out_ << csv_path(file.path) << ',' << row << last_columns << '\n';
    return picture;
  }

  std::unique_ptr<Head> head_;
  const RunnableModel& model_;
  ValueRange range_;
  bool resizes_;
  std::vector<InputFile> files_;
  bool has_videos_;
  std::ostream& out_;
};

}  // namespace

void predict_files(HeadMaker make_head, const RunnableModel& model, const PredictRequest& request,
                   std::ostream& out) {
  Prediction(make_head, model, request, out).run();
}

}  // namespace brood::images
