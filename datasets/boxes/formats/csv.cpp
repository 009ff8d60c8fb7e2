// Boxes in CSV, a row for each, as TensorFlow's tutorials, Roboflow, VoTT, makesense.ai, Open
// Images and Keras RetinaNet write them.
#include <algorithm>

#include "datasets/boxes/formats/csv_columns.hpp"
#include "datasets/boxes/image_index.hpp"
#include "datasets/images/image_file.hpp"
#include "datasets/tables/csv.hpp"
#include "datasets/tables/numbers.hpp"

namespace brood::datasets {
namespace {

constexpr std::uintmax_t most_csv_bytes = 256 << 20;

/// A detector's boxes, as `brood predict` prints them, are labels only if the user names them.
std::optional<BoxColumns> label_columns_of(const Source& source, const std::string& file) {
  auto columns = find_box_columns(source.read_start(file));
  if (columns && columns->has_scores && !source.named_file) return std::nullopt;
  return columns;
}

class BoxTable {
 public:
  BoxTable(const Source& source, const std::string& file, const BoxColumns& columns,
           Remarks& remarks)
      : source_(source), file_(file), columns_(columns), remarks_(remarks) {}

  std::vector<AnnotatedImage> read(const ImageIndex& index) {
    if (fs::file_size(source_.folder / file_) > most_csv_bytes)
      throw Error("{} has more than 256 MiB; cut it into several files", source_.path_of(file_));
    const std::string text = source_.read(file_);
    CsvReader reader(without_byte_order_mark(text), columns_.separator);
    try {
      while (reader.next()) {
        if (reader.line() >= columns_.first_line) add_row(reader, index);
      }
    } catch (const CsvError& error) {
      throw Error("{}, {}", source_.path_of(file_), error.what());
    }
    if (largest_ <= most_of_a_fraction) {
      for (AnnotatedImage& image : images_) {
        image.in_fractions = true;
        image.width = image.height = 0;
      }
    }
    if (columns_.anchor == BoxAnchor::centre ||
        (columns_.anchor == BoxAnchor::corner_or_centre && fit_only_as_centres())) {
      for (AnnotatedImage& image : images_) {
        for (AnnotatedBox& box : image.boxes) box.area = centred_on_its_corner(box.area);
      }
    }
    return std::move(images_);
  }

 private:
  static constexpr double most_of_a_fraction = 1.5;

  static Area centred_on_its_corner(const Area& area) {
    return {area.left - area.width / 2, area.top - area.height / 2, area.width, area.height};
  }

  void add_row(const CsvReader& row, const ImageIndex& index) {
    const auto cell = [&](std::optional<std::size_t> column) {
      return std::string(column && *column < row.fields().size() ? row.fields()[*column] : "");
    };
    const std::string place = fmt::format("{}, line {}", file_, row.line());
    const auto number = [&](std::size_t column) {
      if (const auto value = number_in(cell(column))) return *value;
      throw Error("{}, line {}: column {} must be a number, not \"{:.60}\"", source_.path_of(file_),
                  row.line(), column + 1, cell(column));
    };
    const auto is_missing = [&](std::size_t column) { return marks_missing_value(cell(column)); };
    const bool has_box = !std::ranges::all_of(columns_.box, is_missing);
    const std::string name = cell(columns_.image);
    // Files that were joined repeat their header.
    if ((name.empty() && !has_box) || (has_box && cell(columns_.box[0]) == columns_.first_box_name))
      return;
    if (columns_.count < row.fields().size() && !row.fields().back().empty()) {
      throw Error(
          "{}, line {}: there are {} fields, not {}; put a field that holds a '{}' in quotes",
          source_.path_of(file_), row.line(), row.fields().size(), columns_.count,
          columns_.separator);
    }

    const auto [entry, is_new] = positions_.try_emplace(name);
    std::optional<std::size_t>& position = entry->second;
    if (const auto found = is_new ? index.find(name, file_, remarks_) : std::nullopt) {
      const auto own_split = split_named(cell(columns_.split));
      position = images_.size();
      images_.push_back({.file = *found,
                         .labels_file = file_,
                         .split = own_split ? own_split : split_of_labels_file(file_),
                         .width = number_in(cell(columns_.image_width)).value_or(0),
                         .height = number_in(cell(columns_.image_height)).value_or(0)});
    }
    if (!position || !has_box) return;
    std::vector<double> values;
    std::ranges::transform(columns_.box, std::back_inserter(values), number);
    largest_ = std::max(largest_, std::ranges::max(values));
    images_[*position].boxes.push_back(
        {.class_name =
             columns_.label ? checked_class_name(cell(columns_.label), place, remarks_) : "object",
         .area = columns_.anchor == BoxAnchor::two_corners
                     ? around_points(values)
                     : Area{values[0], values[1], values[2], values[3]},
         .place = place});
  }

  std::pair<double, double> size_of(const AnnotatedImage& image) const {
    if (image.in_fractions) return {1, 1};
    if (image.width > 0 && image.height > 0) return {image.width, image.height};
    try {
      const Image size = read_image_file(source_.folder / image.file, Decoding::size_only).image;
      return {size.width, size.height};
    } catch (const DamagedImage&) {
      return {0, 0};  // No box fits either way.
    }
  }

  /// Plain `x` and `y` mostly are the top left corner, but a wrong guess pushes boxes off frames.
  bool fit_only_as_centres() {
    constexpr std::size_t images_tried = 300;
    int votes = 0;
    for (std::size_t i = 0; i < images_.size(); i += 1 + images_.size() / images_tried) {
      const auto [width, height] = size_of(images_[i]);
      const double slack = images_[i].in_fractions ? 0.005 : 1.5;
      const auto fits = [&](const Area& area) {
        return std::max({-area.left, -area.top, area.left + area.width - width,
                         area.top + area.height - height}) <= slack;
      };
      for (const AnnotatedBox& box : images_[i].boxes)
        votes += (fits(centred_on_its_corner(box.area)) ? 1 : 0) - (fits(box.area) ? 1 : 0);
    }
    remarks_.notes.push_back(fmt::format(
        "The x and y of {} are taken for each box's {}. If that is wrong, call the columns {}.",
        file_, votes > 0 ? "centre" : "top left corner", votes > 0 ? "left and top" : "cx and cy"));
    return votes > 0;
  }

  const Source& source_;
  const std::string& file_;
  const BoxColumns& columns_;
  Remarks& remarks_;
  std::vector<AnnotatedImage> images_;
  std::unordered_map<std::string, std::optional<std::size_t>> positions_;  // Among the images.
  double largest_ = 0;
};

Annotations read_box_tables(const Source& source) {
  const ImageIndex index(source.files);
  Annotations result;
  for (const std::string& file : source.candidates({".csv", ".tsv"})) {
    if (const auto columns = label_columns_of(source, file)) {
      std::ranges::move(BoxTable(source, file, *columns, result.remarks).read(index),
                        std::back_inserter(result.images));
    }
  }
  result.classes = classes_in(result.images);
  return result;
}

/// A log may have the same columns, but has no images beside it.
bool recognises_box_tables(const Source& source) {
  if (!source.named_file && std::ranges::none_of(source.files, is_image_file)) return false;
  return std::ranges::any_of(source.candidates({".csv", ".tsv"}), [&](const std::string& file) {
    return label_columns_of(source, file).has_value();
  });
}

}  // namespace

BoxFormat csv_format() {
  return {.name = "CSV", .recognises = recognises_box_tables, .read = read_box_tables};
}

}  // namespace brood::datasets
