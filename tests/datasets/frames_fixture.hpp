// A folder of labelled frames, read back as lines of text.
#pragma once

#include "datasets/boxes/frames.hpp"
#include "tests/datasets/user_files.hpp"
#include "tests/fuzz.hpp"

namespace brood::datasets {

class Frames : public UserFiles {
 protected:
  void frame(const std::string& name) { draw(name, 40, 40); }
  void yolo_frame(const std::string& image, const std::string& labels) {
    frame(image);
    save(labels, "0 0.5 0.25 0.5 0.25\n");
  }

  /// A line for each frame.
  std::vector<std::string> read(const std::string& path = "") {
    data = read_frames(folder() / path, {.complete_splits = false});
    std::vector<std::string> lines;
    for (const Frame& own : data.frames) {
      std::string& line = lines.emplace_back(fmt::format("{} {}", name_of(own.split), own.name));
      for (const auto& [label, x, y, width, height, is_crowd] : own.boxes)
        line +=
            fmt::format(" {} {:.4},{:.4} {:.4}x{:.4}", data.classes[label], x, y, width, height);
    }
    return lines;
  }
  static std::string ball(const std::string& frame) { return frame + " ball 20,10 20x10"; }
  std::string remarks() const { return data.remarks.as_paragraph(); }

  /// Damaged labels of one frame of 40x40 must give boxes inside the frame, or an error.
  void expect_sound(const std::string& name, const std::string& valid) {
    const FuzzCounts counts = fuzz(valid, 300, [&](const std::string& text) {
      save(name, text);
      read();
      for (const Box& box : data.frames.at(0).boxes) {
        const auto [left, top, width, height] = box.area();
        EXPECT_TRUE(width > 0 && left > -1e-9 && left + width < 40.001) << text;
        EXPECT_TRUE(height > 0 && top > -1e-9 && top + height < 40.001) << text;
      }
    });
    EXPECT_GT(counts.accepted, 5) << name;
    fs::remove(folder() / name);
  }

  LabelledFrames data;
};

}  // namespace brood::datasets
