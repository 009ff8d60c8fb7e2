#include "datasets/boxes/formats/csv_columns.hpp"

#include <algorithm>
#include <vector>

#include "datasets/images/image.hpp"
#include "datasets/tables/csv.hpp"
#include "datasets/tables/numbers.hpp"

namespace brood::datasets {
namespace {

using Cells = std::vector<std::string_view>;

struct BoxSpelling {
  std::array<std::string_view, 4> names;
  BoxAnchor anchor;
};

/// Each may have `bbox` or `box` in front, and `w` and `h` stand for `width` and `height` too.
constexpr std::array<BoxSpelling, 17> box_spellings{{
    {{"xmin", "ymin", "xmax", "ymax"}, BoxAnchor::two_corners},
    {{"minx", "miny", "maxx", "maxy"}, BoxAnchor::two_corners},
    {{"x0", "y0", "x1", "y1"}, BoxAnchor::two_corners},
    {{"x1", "y1", "x2", "y2"}, BoxAnchor::two_corners},
    {{"xtl", "ytl", "xbr", "ybr"}, BoxAnchor::two_corners},
    {{"left", "top", "right", "bottom"}, BoxAnchor::two_corners},
    {{"xmin", "ymin", "w", "h"}, BoxAnchor::corner},
    {{"x1", "y1", "w", "h"}, BoxAnchor::corner},
    {{"left", "top", "w", "h"}, BoxAnchor::corner},
    {{"cx", "cy", "w", "h"}, BoxAnchor::centre},
    {{"xc", "yc", "w", "h"}, BoxAnchor::centre},
    {{"xcenter", "ycenter", "w", "h"}, BoxAnchor::centre},
    {{"xcentre", "ycentre", "w", "h"}, BoxAnchor::centre},
    {{"centerx", "centery", "w", "h"}, BoxAnchor::centre},
    {{"centrex", "centrey", "w", "h"}, BoxAnchor::centre},
    {{"xmid", "ymid", "w", "h"}, BoxAnchor::centre},
    {{"x", "y", "w", "h"}, BoxAnchor::corner_or_centre},
}};

class BoxHeader {
 public:
  explicit BoxHeader(const Cells& cells) {
    for (const std::string_view cell : cells) {
      std::string& key =
          keys_.emplace_back(plain_name(std::string(cell.substr(0, cell.find_first_of("([")))));
      std::erase_if(key, [](unsigned char one) { return std::isalnum(one) == 0; });
    }
  }

  /// The first of `names` that is there. No column is given twice.
  std::optional<std::size_t> take(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      const auto found = std::ranges::find(keys_, name);
      if (found == keys_.end()) continue;
      found->clear();
      return found - keys_.begin();
    }
    return std::nullopt;
  }

  std::optional<std::size_t> take_of_box(std::string_view name) {
    std::vector<std::string> names;
    for (const std::string prefix : {"bbox", "box", "roi", ""}) {
      names.push_back(prefix + std::string(name));
      if (name == "w" || name == "h") names.push_back(prefix + (name == "w" ? "width" : "height"));
    }
    return take(names);
  }

 private:
  std::vector<std::string> keys_;
};

std::optional<BoxColumns> columns_named_by(const Cells& cells) {
  BoxHeader whole_header(cells);
  const auto image = whole_header.take({"filename", "file", "imagename", "imagefile",
                                        "imagefilename", "imagepath", "filepath", "path", "image",
                                        "imgname", "imgpath", "img", "fname", "imageid", "frame"});
  if (!image) return std::nullopt;
  for (const auto& [names, anchor] : box_spellings) {
    BoxHeader header = whole_header;
    BoxColumns columns{.image = *image, .anchor = anchor};
    std::size_t found = 0;
    for (const std::string_view name : names) {
      if (const auto column = header.take_of_box(name)) columns.box.at(found++) = *column;
    }
    if (found < names.size()) continue;
    columns.first_box_name = cells[columns.box[0]];
    columns.label = header.take({"classname", "labelname", "categoryname", "class", "label",
                                 "category", "name", "object", "type", "classid", "labelid",
                                 "categoryid", "cls", "labels", "classes"});
    columns.split = header.take({"split", "subset", "set"});
    columns.image_width = header.take({"imagewidth", "imgwidth", "width"});
    columns.image_height = header.take({"imageheight", "imgheight", "height"});
    columns.has_scores = header.take({"score"}).has_value();
    if (columns.has_scores && anchor == BoxAnchor::corner_or_centre)
      columns.anchor = BoxAnchor::centre;  // As `brood predict` prints them.
    return columns;
  }
  return std::nullopt;
}

/// RetinaNet's rows have no header: an image, two corners and a class, or five empty fields.
bool is_retinanet_row(const Cells& cells) {
  if (cells.size() != 6 || !is_image_file(std::string(cells[0])) || number_in(cells[5]))
    return false;
  return std::all_of(cells.begin() + 1, cells.end() - 1, [&](std::string_view cell) {
    return cells[5].empty() ? cell.empty() : number_in(cell).has_value();
  });
}

std::optional<BoxColumns> columns_with_separator(std::string_view text, char separator) try {
  constexpr int most_title_rows = 30;
  CsvReader reader(text, separator);
  for (int row = 0; row < most_title_rows && reader.next(); ++row) {
    if (row == 0 && is_retinanet_row(reader.fields()))
      return BoxColumns{.separator = separator, .count = 6, .box = {1, 2, 3, 4}, .label = 5};
    auto columns = columns_named_by(reader.fields());
    if (!columns) continue;
    columns->separator = separator;
    columns->first_line = reader.next_line();
    columns->count = reader.fields().size();
    return columns;
  }
  return std::nullopt;
} catch (const CsvError&) {
  return std::nullopt;  // Another separator may fit.
}

}  // namespace

std::optional<BoxColumns> find_box_columns(std::string_view start) {
  for (const char separator : {',', ';', '\t', '|'}) {
    if (auto columns = columns_with_separator(without_byte_order_mark(start), separator))
      return columns;
  }
  return std::nullopt;
}

}  // namespace brood::datasets
