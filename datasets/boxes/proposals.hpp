// Writes frames with the boxes that a model proposes, for a person to check in a labelling tool.
// `read_frames` reads every such folder too.
#pragma once

#include <set>

#include "common/files.hpp"
#include "datasets/images/image.hpp"

namespace brood::datasets {

struct ProposedBox {
  int label = 0;
  Area area;  // In pixels.
  double score = 0;
};

struct ProposedFrame {
  std::string name;  // Of its file in `images/`.
  int width = 0;
  int height = 0;
  std::vector<ProposedBox> boxes;
};

class Proposals {
 public:
  /// `format` is `yolo`, `coco`, `cvat` or `label-studio`. The folder must be empty or absent.
  Proposals(fs::path folder, std::string_view format, std::vector<std::string> classes);

  /// Writes the image as a PNG file with a name like `name`, and gives its path.
  fs::path add(const std::string& name, const Image& image, std::vector<ProposedBox> boxes);
  /// Writes the labels and marks them as model-labelled. Gives a sentence on how to go on.
  std::string finish() const;

 private:
  /// Each gives the files of labels that it has written.
  std::vector<std::string> write_yolo() const;
  std::vector<std::string> write_coco() const;
  std::vector<std::string> write_cvat() const;
  std::vector<std::string> write_label_studio() const;
  void zip_for_cvat() const;

  fs::path folder_;
  std::string format_;
  std::vector<std::string> classes_;
  std::vector<ProposedFrame> frames_;
  std::set<std::string> names_;
};

}  // namespace brood::datasets
