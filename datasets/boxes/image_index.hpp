// Finds the image that labels speak of. They may give a bare name, a path from another folder, or a
// path on the machine where they were drawn.
#pragma once

#include <unordered_map>

#include "datasets/boxes/annotations.hpp"

namespace brood::datasets {

/// With `/` for `\`, and without `.` and empty parts.
std::vector<std::string> parts_of(const std::string& path);
/// Without its extension, if that is an image's.
std::string without_image_extension(const std::string& name);

/// `images`, `labels` and their like.
bool is_layout_folder(const std::string& name);
/// Whether it lies in a folder like labelme's `AnnotationsVisualization`, whose images have the
/// frames' names and their labels drawn in.
bool is_preview(const std::string& file);
/// That of the first of its folders which names one.
std::optional<Split> split_by_folders(const std::string& file);
/// Of a file with many images' labels: by its name, as in `instances_val.json`, or its folders.
std::optional<Split> split_of_labels_file(const std::string& file);
/// Its path without its extension and its layout folders: what an image shares with its labels.
std::string pairing_key(const std::string& file);

class ImageIndex {
 public:
  explicit ImageIndex(const std::vector<std::string>& files);

  /// The images that fit `name` best, as `labels_file` gives it.
  std::vector<std::string> fitting(const std::string& name, const std::string& labels_file) const;
  /// The same for a file with one image's labels. The file's own name comes first, as the name
  /// inside it goes stale when people rename images.
  std::vector<std::string> fitting_own_file(const std::string& labels_file,
                                            const std::string& name_inside) const;
  /// The only image that fits. Else it remarks that the labels are left out.
  std::optional<std::string> find(const std::string& name, const std::string& labels_file,
                                  Remarks& remarks) const;

 private:
  struct Entry {
    std::string file;
    std::vector<std::string> parts;  // In lower case and one Unicode form.
    std::optional<Split> split;
  };

  std::unordered_map<std::string, std::vector<Entry>> by_stem_;
};

/// The only one of `images`. Else it remarks that `labels` are left out.
std::optional<std::string> only_image(const std::vector<std::string>& images,
                                      const std::string& labels, Remarks& remarks);

}  // namespace brood::datasets
