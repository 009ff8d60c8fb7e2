#include "datasets/patches/circles.hpp"

#include <boost/algorithm/string.hpp>

#include "common/files.hpp"
#include "datasets/tables/table.hpp"
#include "datasets/unicode.hpp"

namespace brood::datasets {
namespace {

std::string circle_key(const std::string& name) {
  return fs::path(boost::replace_all_copy(boost::to_lower_copy(composed(name)), "\\", "/"))
      .lexically_normal();
}

}  // namespace

fs::path Circles::file_in(const fs::path& folder) {
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (boost::iequals(file.filename().string(), "circles.csv")) return file;
  }
  return folder / "circles.csv";
}

Circles::Circles(const fs::path& folder) : file_(file_in(folder)) {
  if (!fs::exists(file_))
    throw Error("{} is missing; a positioner needs the columns file, x, y and r for each ball",
                file_.string());
  refuse_special_file(file_);
  const Table table(file_, {"file", "x", "y", "r"});
  for (const Table::Row& row : table) {
    const Circle circle{.x = row.number(1), .y = row.number(2), .r = row.number(3)};
    const std::string name(row.text(0));
    if (circle.r <= 0) throw Error("{}: r must be above 0", row.place());
    if (circles_.try_emplace(circle_key(name), circle).first->second != circle)
      throw Error("{}: {} has another circle in an earlier row", row.place(), name);
  }
}

Circle Circles::of(const std::string& name) const {
  const auto found = circles_.find(circle_key(name));
  if (found == circles_.end()) throw Error("{} has no row for {}", file_.string(), name);
  return found->second;
}

}  // namespace brood::datasets
