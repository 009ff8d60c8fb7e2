// Tells a video by its name: for those who read one, and for a lab that is sent one.
#pragma once

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <set>
#include <string>

namespace brood {

inline bool is_video_file(const std::string& name) {
  static const std::set<std::string> extensions{
      ".264", ".3gp",   ".avi",  ".flv",  ".h264", ".h265", ".hevc", ".m2ts",
      ".m4v", ".mjpeg", ".mjpg", ".mkv",  ".mov",  ".mp4",  ".mpeg", ".mpg",
      ".mts", ".ogv",   ".ts",   ".webm", ".wmv",  ".y4m"};
  return extensions.contains(
      boost::to_lower_copy(std::filesystem::path(name).extension().string()));
}

}  // namespace brood
