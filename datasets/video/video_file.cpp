#include "datasets/video/video_file.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <regex>
#include <sstream>

#include "common/json.hpp"
#include "common/log.hpp"
#include "datasets/video/ffmpeg.hpp"

namespace brood::datasets {
namespace {

constexpr std::string_view time_mark = "frame at ";

/// No playlist is among them. One under a video's name would make FFmpeg read other files.
constexpr const char* containers =
    "asf,avi,flv,h264,hevc,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,ogg,yuv4mpegpipe";

Command reading(const std::string& program, const fs::path& file) {
  Command command = ffmpeg_command(program);
  command.insert(command.end(),
                 {"-protocol_whitelist", "file", "-format_whitelist", containers, "-max_pixels",
                  std::to_string(max_image_side * max_image_side), "-i", ffmpeg_path(file)});
  return command;
}

/// The first of FFmpeg's complaints, without the names and addresses of its parts.
std::string cause_in(const std::string& errors) {
  if (errors.find("moov atom not found") != std::string::npos)
    return "it has no index, which a recording gets only when it is stopped properly";
  const std::string first_line = errors.substr(0, std::min<std::size_t>(errors.find('\n'), 500));
  return std::regex_replace(first_line, std::regex(R"(^.*(\] |status \d+: ))"), "");
}

/// A running `ffmpeg`, which writes each frame to stdout as a PPM file and its time to stderr.
class FramePipe {
 public:
  explicit FramePipe(const Command& command) : process_(command) { process_.close_input(); }

  /// Empty at the end. Valid until the next call.
  std::string_view next_file() {
    constexpr std::size_t longest_header = 17;  // P6, two sides of four digits, and 255.
    bytes_.clear();
    if (!read_until(longest_header)) return {};
    std::istringstream header(bytes_);
    std::string kind;
    std::size_t width = 0;
    std::size_t height = 0;
    int white = 0;
    header >> kind >> width >> height >> white;
    if (!header.good()) throw Error("its frames are over {} pixels a side", max_image_side);
    if (!read_until(static_cast<std::size_t>(header.tellg()) + 1 + 3 * width * height)) return {};
    read_messages();
    return bytes_;
  }

  /// Of the last frame.
  double take_time() {
    if (times_.empty()) throw Error("ffmpeg has given no time for a frame");
    const double seconds = times_.front();
    times_.pop_front();
    return seconds;
  }

  const std::string& first_complaint() {
    read_messages();
    return complaint_;
  }

 private:
  bool read_until(std::size_t size) {
    std::size_t filled = bytes_.size();
    bytes_.resize(size);
    while (filled < size) {
      std::array<pollfd, 2> pipes{
          {{.fd = process_.output().get(), .events = POLLIN, .revents = 0},
           {.fd = process_.errors().get(), .events = POLLIN, .revents = 0}}};
      poll(pipes.data(), pipes.size(), -1);
      if (pipes[1].revents != 0) read_messages();
      const ssize_t count = ::read(pipes[0].fd, &bytes_[filled], size - filled);
      if (count == 0) return false;
      if (count > 0) filled += count;
    }
    return true;
  }

  void read_messages() {
    drain(process_.errors(), messages_);
    for (std::size_t end = 0; (end = messages_.find('\n')) != std::string::npos;) {
      // A time may land in the middle of a complaint, as several threads write them.
      const std::size_t mark = std::min(messages_.find(time_mark), end);
      if (mark < end) times_.push_back(std::strtod(&messages_[mark + time_mark.size()], nullptr));
      if (mark == end && complaint_.empty()) complaint_ = messages_.substr(0, end);
      messages_.erase(0, end + 1);
    }
  }

  Process process_;
  std::string bytes_;
  std::string messages_;
  std::deque<double> times_;
  std::string complaint_;
};

}  // namespace

VideoFile::VideoFile(fs::path file) : file_(std::move(file)) {
  require_may_read(file_);
  refuse_special_file(file_);
  Command command = reading("ffprobe", file_);
  command.insert(command.end(),
                 {"-select_streams", "V:0", "-count_packets", "-output_format", "json",
                  "-show_entries", "stream=avg_frame_rate,nb_frames,nb_read_packets"});
  Json streams;
  try {
    streams = Json::parse(output_of(command)).value("streams", Json::array());
  } catch (const Error& error) {
    throw Error("{} is no readable video: {}", file_.string(), cause_in(error.what()));
  }
  if (!streams.empty()) {
    frame_count_ = std::stoll(streams[0].value("nb_read_packets", "0"));
    declared_frames_ = std::stoll(streams[0].value("nb_frames", "0"));
    rate_ = streams[0].value("avg_frame_rate", "0/0");
  }
  if (frame_count_ == 0) throw Error("{} is no readable video: it has no frames", file_.string());
  if (rate_.starts_with("0/")) rate_ = "25";
}

void VideoFile::read(std::int64_t step, const std::function<bool(VideoFrame)>& visit) const {
  Command command = reading("ffmpeg", file_);
  command.insert(command.end(), {"-map",
                                 "0:V:0",
                                 "-vf",
                                 fmt::format(R"(select=not(mod(n\,{})))", step),
                                 "-fps_mode",
                                 "passthrough",
                                 "-enc_time_base",
                                 "filter",
                                 "-stats_enc_pre",
                                 "pipe:2",
                                 "-stats_enc_pre_fmt",
                                 fmt::format("{}{{t}}", time_mark),
                                 "-codec",
                                 "ppm",
                                 "-threads",
                                 "1",
                                 "-pix_fmt",
                                 "rgb24",
                                 "-f",
                                 "image2pipe",
                                 "pipe:1"});
  FramePipe pipe(command);
  std::int64_t number = 0;
  double seconds = 0;
  for (std::string_view ppm; !(ppm = pipe.next_file()).empty(); number += step) {
    seconds = pipe.take_time();
    if (!visit({number, seconds, decode_image(ppm, file_)})) return;
  }
  std::string cause = cause_in(pipe.first_complaint());
  if (number == 0) throw Error("{} is no readable video: {}", file_.string(), cause);
  if (cause.empty() && std::max(declared_frames_, frame_count_) > number + step + frame_count_ / 20)
    cause = fmt::format("it should have {} frames", std::max(declared_frames_, frame_count_));
  if (!cause.empty()) {
    log::warn("{} is cut short or damaged, and its frames are used up to {:.1f} s: {}",
              file_.string(), seconds, cause);
  }
}

}  // namespace brood::datasets
