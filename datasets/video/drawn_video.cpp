#include "datasets/video/drawn_video.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "common/own_files.hpp"
#include "datasets/video/ffmpeg.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view video_title = "drawn by brood";

}  // namespace

void DrawnVideo::require_may_write(const fs::path& file) {
  const auto is_own = [](const std::string& start) {
    return start.find(video_title) != std::string::npos;
  };
  require_may_replace(file, is_own, "video", "name another folder");
}

void DrawnVideo::start(const Image& frame) {
  Command command = ffmpeg_command("ffmpeg");
  command.insert(command.end(), {"-f",          "rawvideo",
                                 "-pix_fmt",    "rgb24",
                                 "-framerate",  rate_,
                                 "-video_size", fmt::format("{}x{}", frame.width, frame.height),
                                 "-i",          "pipe:0",
                                 "-codec",      "libvpx-vp9",
                                 "-pix_fmt",    "yuv420p",
                                 "-deadline",   "realtime",
                                 "-cpu-used",   "8",
                                 "-row-mt",     "1",
                                 "-crf",        "32",
                                 "-b:v",        "0",
                                 "-metadata",   fmt::format("title={}", video_title),
                                 "-y",          ffmpeg_path(file_)});
  ffmpeg_ = std::make_unique<Process>(command);
}

void DrawnVideo::add(Image frame) {
  frame = with_channels(std::move(frame), 3);
  if (!ffmpeg_) start(frame);
  for (std::span<const std::uint8_t> rest = frame.pixels; !rest.empty();) {
    std::array<pollfd, 2> pipes{{{.fd = ffmpeg_->input().get(), .events = POLLOUT, .revents = 0},
                                 {.fd = ffmpeg_->errors().get(), .events = POLLIN, .revents = 0}}};
    poll(pipes.data(), pipes.size(), -1);
    if (pipes[1].revents != 0) drain(ffmpeg_->errors(), errors_);
    const ssize_t count = write(pipes[0].fd, rest.data(), rest.size());
    if (count < 0 && errno == EPIPE) fail();
    if (count > 0) rest = rest.subspan(count);
  }
}

void DrawnVideo::finish() {
  if (!ffmpeg_) return;
  ffmpeg_->close_input();
  for (bool has_exited = false; !has_exited;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    has_exited = ffmpeg_->has_exited();
    drain(ffmpeg_->errors(), errors_);
  }
  if (ffmpeg_->end() != "exited with status 0") fail();
}

void DrawnVideo::fail() {
  drain(ffmpeg_->errors(), errors_);
  throw Error("cannot write {}: {:.500}", file_.string(), errors_.substr(0, errors_.find('\n')));
}

}  // namespace brood::datasets
