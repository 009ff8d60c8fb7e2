#include "datasets/folders.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstring>

#include "datasets/unicode.hpp"

namespace brood {
namespace {

/// `ancestors` lets it pass over a link to a folder that it is already inside of.
void add_files_below(const fs::path& folder, const std::string& prefix,
                     std::vector<fs::path> ancestors, std::vector<std::string>& files) {
  require_may_read(folder);
  const fs::path real = fs::canonical(folder);
  if (std::ranges::count(ancestors, real) > 0) return;
  ancestors.push_back(real);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (is_hidden(entry)) continue;
    const std::string name = prefix + entry.path().filename().string();
    if (entry.is_directory()) {
      add_files_below(entry, name + '/', ancestors, files);
    } else if (!entry.is_socket()) {
      if (!entry.is_regular_file()) refuse_special_file(entry);
      files.push_back(name);
    }
  }
}

}  // namespace

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" ||
         name == "desktop.ini";
}

std::vector<std::string> find_files(const fs::path& folder) {
  std::vector<std::string> files;
  add_files_below(folder, "", {}, files);
  std::ranges::sort(files, comes_before);
  return files;
}

bool comes_before(const std::string& first, const std::string& second) {
  return strverscmp(first.c_str(), second.c_str()) < 0;
}

std::vector<std::string> subfolders_of(const fs::path& folder) {
  require_may_read(folder);
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !is_hidden(entry)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void refuse_special_file(const fs::path& path) {
  std::error_code unknown;
  const fs::file_status status = fs::status(path, unknown);
  if (fs::is_other(status)) {
    throw Error("{} is a {}, not a regular file; move it away from the data", path.string(),
                fs::is_fifo(status) ? "FIFO" : "device or socket");
  }
}

std::string read_regular_file(const fs::path& path) {
  refuse_special_file(path);
  return read_file(path);
}

std::string plain_name(std::string name) {
  name = boost::to_lower_copy(composed(name));
  std::erase_if(name, boost::is_any_of("_- "));
  return name;
}

std::string extension_of(const fs::path& file) {
  return boost::to_lower_copy(file.extension().string());
}

}  // namespace brood
