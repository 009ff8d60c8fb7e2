// Reads the frames of a video, one at a time, from the program `ffmpeg`.
#pragma once

#include <functional>

#include "common/files.hpp"
#include "common/video_names.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

struct VideoFrame {
  std::int64_t number = 0;  // From 0.
  double seconds = 0;       // Since the start of the video.
  Image image;              // Upright, as `read_image` gives a picture.
};

class VideoFile {
 public:
  /// Throws an error that names the file unless it holds a video.
  explicit VideoFile(fs::path file);

  const fs::path& file() const { return file_; }
  std::int64_t frame_count() const { return frame_count_; }
  /// Frames a second, as a fraction such as `30000/1001`.
  const std::string& rate() const { return rate_; }

  /// Visits every `step`-th frame, until `visit` gives false. Warns of a file that is damaged or
  /// cut short, and throws if no frame of it can be decoded.
  void read(std::int64_t step, const std::function<bool(VideoFrame)>& visit) const;

 private:
  fs::path file_;
  std::int64_t frame_count_ = 0;
  std::int64_t declared_frames_ = 0;  // By the file's header. 0 if it does not say.
  std::string rate_;
};

}  // namespace brood::datasets
