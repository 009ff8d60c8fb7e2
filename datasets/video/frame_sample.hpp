// Frames without labels, at even steps through the videos, images and folders that a user names.
#pragma once

#include <variant>

#include "datasets/video/video_file.hpp"

namespace brood::datasets {

struct SampledFrame {
  std::size_t index = 0;  // Among those of the sample.
  fs::path file;          // The image or the video.
  /// Below the folder that was named. A video's frame is named as by Ultralytics: `hall_1.png` is
  /// the first of `hall.mp4`.
  std::string name;
  bool is_of_video = false;
  VideoFrame frame;
};

class FrameSample {
 public:
  /// Has up to `most` frames, and one of each video at least. 16-bit images are read in `range`.
  FrameSample(const std::vector<fs::path>& paths, std::size_t most, ValueRange range);

  /// The frames that the files hold. Damaged files give fewer.
  std::int64_t all_frames() const { return all_frames_; }
  /// Differs if a file's name, size or first bytes do.
  static std::string digest_of(const fs::path& path);

  /// Shows a progress bar for the `job`. Visits the frames with the sorted indices `only`, or else
  /// all. An image that cannot be read gets a warning.
  void visit(const std::string& job, const std::function<void(SampledFrame)>& visit,
             const std::vector<std::size_t>& only = {}) const;

 private:
  struct Part {
    std::variant<fs::path, VideoFile> source;
    std::string name;
    std::size_t first = 0;  // The index of its first frame.
    std::size_t count = 0;
  };

  void add_file(const fs::path& file, const std::string& name);
  void thin_out(std::size_t most);

  ValueRange range_;
  std::vector<Part> parts_;
  std::int64_t all_frames_ = 0;
  std::int64_t step_ = 1;  // Through videos.
  std::size_t size_ = 0;
};

}  // namespace brood::datasets
