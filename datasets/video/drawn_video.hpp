// Writes a video that browsers play: VP9 in WebM. The file carries a mark, so that a later run may
// replace it, and no other video.
#pragma once

#include <memory>

#include "common/process.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

class DrawnVideo {
 public:
  /// Throws `Misuse` if a file of that name is not brood's.
  static void require_may_write(const fs::path& file);

  /// `rate` is as `VideoFile` gives it.
  DrawnVideo(fs::path file, std::string rate) : file_(std::move(file)), rate_(std::move(rate)) {}

  /// All frames must have one size.
  void add(Image frame);
  void finish();

 private:
  void start(const Image& frame);
  [[noreturn]] void fail();

  fs::path file_;
  std::string rate_;
  std::unique_ptr<Process> ffmpeg_;
  std::string errors_;
};

}  // namespace brood::datasets
