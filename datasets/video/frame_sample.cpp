#include "datasets/video/frame_sample.hpp"

#include <algorithm>

#include "common/crypto.hpp"
#include "common/progress.hpp"

namespace brood::datasets {

FrameSample::FrameSample(const std::vector<fs::path>& paths, std::size_t most, ValueRange range)
    : range_(range) {
  for (const fs::path& path : paths) {
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    if (!fs::is_directory(path)) {
      add_file(path, path.filename());
      continue;
    }
    const std::size_t before = parts_.size();
    for (const std::string& name : find_files(path)) {
      if (!is_image_file(name) && !is_video_file(name)) continue;
      try {
        add_file(path / name, name);
      } catch (const Error& error) {
        log::warn("{}", error.what());
      }
    }
    if (parts_.size() == before) throw Error("{} holds no image and no video", path.string());
  }
  thin_out(most);
}

void FrameSample::add_file(const fs::path& file, const std::string& name) {
  if (is_video_file(name)) {
    const VideoFile video(file);
    all_frames_ += video.frame_count();
    parts_.push_back({.source = video, .name = fs::path(name).replace_extension()});
  } else {
    ++all_frames_;
    parts_.push_back({.source = file, .name = name});
  }
}

void FrameSample::thin_out(std::size_t most) {
  const auto room = static_cast<std::int64_t>(most);
  step_ = (all_frames_ - 1) / room + 1;
  std::int64_t images = 0;
  for (Part& part : parts_) {
    part.first = size_;
    if (const auto* video = std::get_if<VideoFile>(&part.source)) {
      part.count = (video->frame_count() - 1) / step_ + 1;
    } else {
      part.count = images++ * room % all_frames_ < room ? 1 : 0;
    }
    size_ += part.count;
  }
}

std::string FrameSample::digest_of(const fs::path& path) {
  std::string text;
  const auto add = [&](const fs::path& file, const std::string& name) {
    const Descriptor opened = open_to_read(file);
    if (opened)
      text += fmt::format("{} {} {}\n", name, fs::file_size(file), sha256(read_piece(opened)));
  };
  if (!fs::is_directory(path)) {
    refuse_special_file(path);
    add(path, "");
    return sha256(text);
  }
  for (const std::string& name : find_files(path)) {
    if (is_image_file(name) || is_video_file(name) || extension_of(name) == ".txt")
      add(path / name, name);
  }
  return sha256(text);
}

void FrameSample::visit(const std::string& job, const std::function<void(SampledFrame)>& visit,
                        const std::vector<std::size_t>& only) const {
  // The first index from `index` on that is to be visited.
  const auto next_wanted = [&](std::size_t index) {
    const auto found = std::ranges::lower_bound(only, index);
    return only.empty() ? index : found == only.end() ? size_ : *found;
  };
  Progress progress(job, only.empty() ? size_ : only.size());
  for (const Part& part : parts_) {
    const std::size_t end = part.first + part.count;
    std::size_t index = part.first;
    if (next_wanted(index) >= end) continue;
    if (const auto* video = std::get_if<VideoFile>(&part.source)) {
      video->read(step_, [&](VideoFrame frame) {
        if (index < end && next_wanted(index) == index) {
          const std::string name = fmt::format("{}_{}.png", part.name, frame.number + 1);
          visit({index, video->file(), name, true, std::move(frame)});
          progress.advance();
        }
        ++index;
        return only.empty() || next_wanted(index) < end;
      });
      continue;
    }
    const auto& file = std::get<fs::path>(part.source);
    VideoFrame frame;
    try {
      frame.image = read_image(file, range_);
    } catch (const Error& error) {
      log::warn("{}", error.what());
      continue;
    }
    visit({index, file, part.name, false, std::move(frame)});
    progress.advance();
  }
}

}  // namespace brood::datasets
