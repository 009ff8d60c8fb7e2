#include "datasets/boxes/frames.hpp"

#include <algorithm>
#include <unordered_set>

#include "datasets/boxes/checked_boxes.hpp"
#include "datasets/boxes/classes.hpp"
#include "datasets/boxes/image_index.hpp"
#include "datasets/boxes/model_labels.hpp"
#include "datasets/images/damaged.hpp"
#include "datasets/images/look.hpp"
#include "datasets/splitter.hpp"

namespace brood::datasets {
namespace {

/// Where a folder has labels in several formats, the first is read.
std::vector<BoxFormat> formats_in(const Source& source) {
  std::vector formats{yolo_format(),    coco_format(),         voc_format(),          cvat_format(),
                      labelme_format(), label_studio_format(), edge_impulse_format(), csv_format()};
  std::erase_if(formats, [&](const BoxFormat& format) { return !format.recognises(source); });
  return formats;
}

/// A file is judged by itself, so the others are not yet listed.
Source source_at(const fs::path& path) {
  if (fs::is_directory(path)) return {.folder = path, .files = find_files(path)};
  refuse_special_file(path);
  const fs::path file = fs::absolute(path).lexically_normal();
  fs::path folder = file.parent_path();
  // Images then lie in a sibling of this folder.
  const std::string name = plain_name(folder.filename());
  if (name == "annotations" || (name == "labels" && extension_of(file) == ".csv"))
    folder = folder.parent_path();
  return {.folder = folder, .named_file = file.lexically_relative(folder)};
}

/// COCO keeps boxes and keypoints in two files, and people keep all labels beside those of a split.
void merge_repeated_images(Annotations& annotations) {
  std::vector<AnnotatedImage>& images = annotations.images;
  std::ranges::stable_sort(images, comes_before, &AnnotatedImage::file);
  std::vector<AnnotatedImage> merged;
  for (AnnotatedImage& image : images) {
    if (merged.empty() || merged.back().file != image.file) {
      merged.push_back(std::move(image));
      continue;
    }
    AnnotatedImage& first = merged.back();
    if (first.is_model_labelled != image.is_model_labelled) {
      if (first.is_model_labelled) first = std::move(image);
      continue;
    }
    if (first.split && image.split && first.split != image.split) {
      annotations.remarks.warnings.push_back(
          {image.file, "it is listed in two splits, and is kept in the held-out one"});
    } else if (first.boxes.size() != image.boxes.size() || first.labels_file == image.labels_file) {
      annotations.remarks.warnings.push_back(
          {fmt::format("{} (in {} and {})", image.file, first.labels_file, image.labels_file),
           "it is labelled twice, and the labels with more boxes are taken"});
    }
    image.split = first.split = std::max(first.split, image.split);
    if (image.boxes.size() > first.boxes.size()) first = std::move(image);
  }
  images = std::move(merged);
}

void remark_on_unlabelled_files(const Source& source, Annotations& annotations) {
  std::unordered_set<std::string> known;
  for (const AnnotatedImage& image : annotations.images) known.insert(image.file);
  for (const FileRemark& remark : annotations.remarks.left_out) known.insert(remark.file);
  for (const std::string& file : source.files) {
    if (known.contains(file) || !file.starts_with(annotations.subfolder)) continue;
    const char* why_unlabelled = is_preview(file) ? "it is a preview" : "it has no labels";
    const auto reason = is_image_file(file) ? why_unlabelled : why_unreadable(file);
    if (reason) annotations.remarks.left_out.push_back({file, *reason});
  }
}

/// Sets the split of those whose folders name one, and drops those that the data's lists omit.
void apply_folder_splits(Annotations& annotations) {
  std::vector<AnnotatedImage> kept;
  for (AnnotatedImage& image : annotations.images) {
    if (!image.split) {
      image.split = split_by_folders(image.file);
      if (annotations.listed_splits.contains(image.split.value_or(Split::train))) {
        annotations.remarks.left_out.push_back({image.file, "the data lists it in no split"});
        continue;
      }
    }
    kept.push_back(std::move(image));
  }
  annotations.images = std::move(kept);
}

/// Roboflow names all augmented copies of `a.jpg` like `a_jpg.rf.HASH.jpg`.
constexpr std::string_view roboflow_mark = ".rf.";

std::string origin_of(const std::string& file) {
  const fs::path key = pairing_key(file);
  fs::path origin;
  for (const fs::path& folder : key.parent_path()) {
    if (!split_of_folder(folder) && folder != "..") origin /= folder;
  }
  const std::string stem = key.filename();
  return origin / stem.substr(0, stem.find(roboflow_mark));
}

/// In no order, as tools reorder the boxes when they save.
std::string labels_as_text(const AnnotatedImage& image) {
  std::multiset<std::string> lines;
  for (const AnnotatedBox& box : image.boxes) {
    const Area area = box.fingerprinted.value_or(box.area);
    lines.insert(fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", box.class_name, area.left,
                             area.top, area.width, area.height));
  }
  std::string text(image.split ? name_of(*image.split) : "");
  for (const std::string& line : lines) text += line;
  return text;
}

/// `digests` has one for each frame. Model-labelled frames take no part, and are for training.
void split_frames(LabelledFrames& data, const std::vector<std::string>& digests, bool complete) {
  const int negative = static_cast<int>(data.classes.size());
  std::vector<Frame*> checked;
  std::vector<SplitItem> items;
  for (std::size_t i = 0; i < data.frames.size(); ++i) {
    Frame& frame = data.frames[i];
    if (frame.is_model_labelled) continue;
    checked.push_back(&frame);
    SplitItem& item = items.emplace_back(SplitItem{.origin = frame.origin,
                                                   .split = frame.split,
                                                   .name = frame.name,
                                                   .contents = digests[i],
                                                   .look = frame.look.get()});
    for (const Box& box : frame.boxes) item.labels.push_back(box.label);
    if (frame.boxes.empty()) item.labels.push_back(negative);
  }
  if (checked.size() < data.frames.size()) {
    data.remarks.notes.push_back(fmt::format(
        "{} frames are model-labelled: no person has checked their boxes, so they are only for "
        "training.",
        data.frames.size() - checked.size()));
  }
  if (complete) complete_splits(items, data.remarks);
  for (std::size_t i = 0; i < items.size(); ++i) {
    Frame& frame = *checked[i];
    frame.split = items[i].split;
    if (frame.name.find(roboflow_mark) != std::string::npos) items[i].contents = frame.origin;
  }
  warn_of_copies_in_two_splits(items, data.remarks);
  warn_of_near_copies(items, "frames", data.remarks);
}

Annotations read_annotations(Source& source, const fs::path& path) {
  const std::vector<BoxFormat> formats = formats_in(source);
  if (formats.empty()) {
    throw Error(
        "{} holds no labelled frames; brood reads images together with the labels of YOLO, COCO, "
        "Pascal VOC, "
        "CVAT, labelme, Label Studio or Edge Impulse, or with a CSV file that has columns like "
        "filename, class, xmin, ymin, xmax and ymax",
        path.string());
  }
  if (source.named_file) source.files = find_files(source.folder);
  Annotations annotations = formats.front().read(source);
  std::vector<std::string>& notes = annotations.remarks.notes;
  notes.insert(notes.begin(), fmt::format("The labels are in {} format.", formats.front().name));
  if (formats.size() > 1)
    notes.push_back(fmt::format("Those in {} format are not read.", formats[1].name));
  find_model_labels(source, annotations.images);
  merge_repeated_images(annotations);
  remark_on_unlabelled_files(source, annotations);
  apply_folder_splits(annotations);
  return annotations;
}

/// What is kept of the images' files, with one of each for every image.
struct DecodedFrames {
  std::vector<ImageFile> files;  // Without pixels.
  std::vector<std::shared_ptr<Look>> looks;
};

/// Takes the damaged images out of `annotations`.
DecodedFrames decode_frames(const Source& source, Annotations& annotations) {
  std::vector<std::string> names;
  names.reserve(annotations.images.size());
  for (const AnnotatedImage& image : annotations.images) names.push_back(image.file);
  std::vector<ImageFile> files(names.size());
  std::vector<std::shared_ptr<Look>> looks(names.size());
  const std::vector<bool> is_damaged = read_all_but_damaged(
      "checking frames", source.folder, names, annotations.remarks, [&](std::size_t i) {
        files[i] = read_image_file(source.folder / names[i], Decoding::pixels);
        looks[i] = std::make_shared<Look>(files[i].image);
        files[i].image.pixels = std::vector<std::uint8_t>();
      });
  erase_damaged(annotations.images, is_damaged);
  erase_damaged(files, is_damaged);
  erase_damaged(looks, is_damaged);
  return {std::move(files), std::move(looks)};
}

std::vector<Look::Object> objects_in(const Frame& frame) {
  std::vector<Look::Object> objects;
  for (const Box& box : frame.boxes) {
    const auto [left, top, width, height] = box.area();
    objects.push_back(
        {box.label,
         {left / frame.width, top / frame.height, width / frame.width, height / frame.height}});
  }
  return objects;
}

void note_ignored_boxes(LabelledFrames& data) {
  std::size_t count = 0;
  for (const Frame& frame : data.frames) count += frame.ignored.size();
  if (count == 0) return;
  data.remarks.notes.push_back(fmt::format(
      "Boxes that are marked as crowds or as difficult count neither way: {} of them.", count));
}

}  // namespace

bool holds_frames(const fs::path& path) {
  return fs::exists(path) && !formats_in(source_at(path)).empty();
}

LabelledFrames read_frames(const fs::path& path, const FrameReading& reading) {
  if (!fs::exists(path)) throw Error("{} does not exist", path.string());
  Source source = source_at(path);
  Annotations annotations = read_annotations(source, path);
  if (reading.skips_model_labelled) leave_out_model_labelled(annotations, path);
  const auto [files, looks] = decode_frames(source, annotations);
  decide_how_turned_images_were_drawn(annotations.images, files);

  LabelledFrames data{.classes_by_number = annotations.classes_by_number,
                      .remarks = std::move(annotations.remarks)};
  data.remarks.note_if_rendered(path, "frames");
  ClassList classes(annotations.classes);
  std::vector<std::string> digests;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const AnnotatedImage& image = annotations.images[i];
    const ImageFile& file = files[i];
    data.fingerprint.add_digest(image.file, file.digest);
    data.fingerprint.add("the labels of " + image.file, labels_as_text(image));
    const auto boxes = checked_boxes(image, file, data.remarks);
    if (!boxes) continue;
    Frame& frame = data.frames.emplace_back(
        Frame{.file = source.folder / image.file,
              .name = image.file,
              .origin = origin_of(image.file),
              .split = image.is_model_labelled ? Split::train : image.split.value_or(Split::train),
              .width = file.image.width,
              .height = file.image.height,
              .channels = file.image.channels,
              .values = file.image.source.values,
              .is_model_labelled = image.is_model_labelled,
              .id = image.id});
    for (const AnnotatedBox& box : *boxes) {
      Box& added = (box.kind == BoxKind::object ? frame.boxes : frame.ignored)
                       .emplace_back(Box::around(box.area, classes.label_of(box.class_name)));
      added.is_crowd = box.kind == BoxKind::crowd;
    }
    looks[i]->set_objects(objects_in(frame));
    frame.look = looks[i];
    data.has_own_splits = data.has_own_splits || frame.split != Split::train;
    digests.push_back(file.digest);
  }
  if (data.frames.empty()) {
    throw Error("{} has no frame with labels. {}", path.string(),
                Remarks{.left_out = data.remarks.left_out}.as_paragraph());
  }
  data.classes = classes.names();
  std::vector<std::string> wanted = reading.classes;
  const auto is_known = [&](const std::string& word) {
    return data.class_meant_by(word).has_value();
  };
  if (reading.skips_unknown_classes && std::ranges::any_of(wanted, is_known))
    std::erase_if(wanted,
                  [&](const std::string& word) { return !is_known(word) && !class_number(word); });
  keep_classes(data, wanted, path);
  note_ignored_boxes(data);
  split_frames(data, digests, reading.complete_splits);
  return data;
}

}  // namespace brood::datasets
