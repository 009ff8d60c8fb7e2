#include "tasks/images/scoring/picture_names.hpp"

#include <algorithm>
#include <cctype>

#include "datasets/images/drawn_files.hpp"

namespace brood::images {
namespace {

/// Names from users' data become file names, so all that could lead elsewhere is replaced.
std::string as_file_name(std::string name) {
  const auto is_unsafe = [](unsigned char letter) {
    return letter < 128 && std::isalnum(letter) == 0 && letter != '-';
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  constexpr std::size_t longest = 200;
  return name.substr(name.size() - std::min(name.size(), longest));
}

}  // namespace

fs::path PictureNames::next(const std::string& subfolder, const fs::path& name,
                            std::string_view extension) {
  const fs::path folder = folder_ / as_file_name(subfolder);
  const std::string stem = as_file_name(fs::path(name).replace_extension());
  fs::path file = folder / fmt::format("{}{}", stem, extension);
  for (int copy = 2; !given_.insert(file).second; ++copy)
    file = folder / fmt::format("{}-{}{}", stem, copy, extension);
  return file;
}

void write_picture(const fs::path& file, const Image& picture) {
  fs::create_directories(file.parent_path());
  datasets::write_drawing(file, picture);
}

}  // namespace brood::images
