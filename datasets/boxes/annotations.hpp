// What a format of labels gives, before any image is opened, and the formats' common interface.
#pragma once

#include <set>

#include "datasets/images/image.hpp"
#include "datasets/remarks.hpp"
#include "datasets/splits.hpp"

namespace brood::datasets {

/// The user's DATA.
struct Source {
  /// The files among which a format looks for its main ones: all, or the one that the user named.
  std::vector<std::string> candidates(const std::set<std::string>& extensions) const;
  std::string read(const std::string& file) const { return read_regular_file(folder / file); }
  /// Its first 256 KiB, by which to tell its format.
  std::string read_start(const std::string& file) const;
  /// For messages.
  std::string path_of(const std::string& file) const { return (folder / file).string(); }

  fs::path folder = {};
  std::vector<std::string> files = {};  // As `find_files` gives them.
  std::optional<std::string> named_file = {};
};

/// See `Frame::ignored` for the latter two.
enum class BoxKind { object, crowd, difficult };

struct AnnotatedBox {
  std::string class_name = {};
  Area area = {};
  std::string place = {};  // The file and the line or id, for messages.
  BoxKind kind = BoxKind::object;
  /// Stands for `area` in the fingerprint. A stored study resumes only while that stays the same.
  std::optional<Area> fingerprinted = {};
};

struct AnnotatedImage {
  std::string file = {};  // From the source's folder.
  std::string labels_file = {};
  std::optional<Split> split = {};  // If the labels or a list say so. Else its folders may.
  /// The size that the boxes refer to. 0 if the labels do not say.
  double width = 0;
  double height = 0;
  bool in_fractions = false;  // Of the upright image; else the boxes are in pixels.
  /// The tool showed the image upright, whichever size it states.
  bool is_drawn_upright = false;
  std::vector<AnnotatedBox> boxes = {};
  bool is_model_labelled = false;  // No person has checked the boxes.
  std::string id = {};             // In a COCO file.
};

struct Annotations {
  std::vector<std::string> classes = {};  // Those that the files declare, in their order.
  std::map<int, std::string> classes_by_number = {};
  std::vector<AnnotatedImage> images = {};  // One may come several times.
  /// For these, the data lists the images. One in no list cannot be in them by its folder's name.
  std::set<Split> listed_splits = {};
  std::string subfolder = {};  // With its slash, if the labels speak of no more than that.
  Remarks remarks = {};
};

struct BoxFormat {
  std::string_view name;
  bool (*recognises)(const Source& source);
  Annotations (*read)(const Source& source);
};

BoxFormat yolo_format();
BoxFormat coco_format();
BoxFormat voc_format();
BoxFormat cvat_format();
BoxFormat labelme_format();
BoxFormat label_studio_format();
BoxFormat edge_impulse_format();
BoxFormat csv_format();

/// Remarks on an empty one, and gives a name in its place.
std::string checked_class_name(const std::string& name, const std::string& place, Remarks& remarks);
/// Those of the boxes, sorted: for formats that declare none.
std::vector<std::string> classes_in(const std::vector<AnnotatedImage>& images);

/// The upright box around one that is turned about its centre.
Area around_turned(const Area& area, double degrees);
/// The same for the ellipse that fills `area`.
Area around_turned_ellipse(const Area& area, double degrees);
/// The box around a polygon's `x, y, x, y, …`.
Area around_points(const std::vector<double>& coordinates);

}  // namespace brood::datasets
