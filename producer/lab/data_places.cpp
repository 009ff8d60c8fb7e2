#include "producer/lab/data_places.hpp"

#include <boost/algorithm/string.hpp>

#include "common/crypto.hpp"
#include "common/video_names.hpp"
#include "producer/api/messages.hpp"

namespace brood::producer {
namespace {

constexpr std::string_view upload_prefix = "upload:";
constexpr std::int64_t most_listed = 500;

bool is_hidden(const fs::path& path) {
  return path.filename().string().starts_with('.') || path.filename() == "__MACOSX";
}

/// Folders come first.
std::vector<fs::directory_entry> visible_in(const fs::path& folder) {
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::erase_if(entries, is_hidden);
  std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) {
    return std::pair(!entry.is_directory(), entry.path().filename());
  });
  return entries;
}

class IncomingData : public http::Upload {
 public:
  IncomingData(const LabFolder& folder, std::string name, UnpackingLimits limits)
      : name_(std::move(name)),
        limits_(limits),
        uploads_(folder.uploads()),
        scratch_(folder.scratch() / random_hex(8)) {
    fs::create_directories(scratch_ / "data");
    file_ = std::make_unique<NewFile>(scratch_ / "file");
  }
  IncomingData(const IncomingData&) = delete;
  IncomingData& operator=(const IncomingData&) = delete;
  ~IncomingData() override {
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
  }

  void write(std::string_view piece) override { file_->write(piece); }

  http::Response finish() override {
    file_->commit();
    fs::path data = scratch_ / "data";
    const bool is_plain =
        std::ranges::any_of(std::array{".csv", ".tsv", ".tfrecord", ".tfrecords"},
                            [&](const char* end) { return boost::iends_with(name_, end); });
    if (is_plain || is_video_file(name_)) {
      fs::rename(scratch_ / "file", data / name_);
    } else {
      unpack(scratch_ / "file", data, limits_);
    }
    // People pack the folder, or what is in it.
    auto entries = visible_in(data);
    if (entries.empty()) throw Misuse("the archive is empty");
    if (entries.size() == 1 && entries[0].is_directory()) entries = visible_in(data = entries[0]);
    const bool is_one_file = entries.size() == 1 && !entries[0].is_directory();

    const std::string id = fmt::format("{}-{}", name_.substr(0, name_.find('.')), random_hex(3));
    fs::rename(data, uploads_ / id);
    const std::string file = is_one_file ? '/' + entries[0].path().filename().string() : "";
    return answer({{"name", id}, {"data", fmt::format("{}{}{}", upload_prefix, id, file)}}, 201);
  }

 private:
  std::string name_;
  UnpackingLimits limits_;
  fs::path uploads_;
  fs::path scratch_;
  std::unique_ptr<NewFile> file_;
};

}  // namespace

DataPlaces::DataPlaces(const LabFolder& folder, const fs::path& root, UnpackingLimits limits)
    : folder_(folder), root_(root.empty() ? root : fs::absolute(root)), limits_(limits) {
  if (!root.empty() && !fs::is_directory(root))
    throw Misuse("--data-root: {} is no folder", root.string());
}

DataPlaces::Place DataPlaces::find(const std::string& name) const {
  const bool is_upload = name.starts_with(upload_prefix);
  if (!is_upload && root_.empty())
    throw Misuse("this server offers no data of its own, so data must be uploaded");
  const fs::path below = name.substr(is_upload ? upload_prefix.size() : 0);
  const fs::path& base = is_upload ? folder_.uploads() : root_;
  Place place{.path = base / below,
              .boundary = is_upload && !below.empty() ? base / *below.begin() : base};
  if (name.find('\0') != std::string::npos || below.is_absolute() ||
      (is_upload && place.boundary.filename().string().starts_with('.')) ||
      (is_upload && below.empty()) || std::ranges::count(below, fs::path("..")) > 0 ||
      !is_inside(place.path, place.boundary))
    throw Misuse("{:.200} leads out of the data that this server offers", name);
  if (!fs::exists(place.path)) throw Misuse("there is no data {:.200}", name);
  return place;
}

Json DataPlaces::list(const std::string& name, std::int64_t offset) const {
  Json entries = Json::array();
  std::int64_t total = 0;
  const auto add_all = [&](const fs::path& folder, const std::string& prefix) {
    for (const fs::directory_entry& entry : visible_in(folder)) {
      const std::string own = entry.path().filename();
      if (total++ >= offset && std::ssize(entries) < most_listed)
        entries.push_back(
            {{"name", own}, {"data", prefix + own}, {"is_folder", entry.is_directory()}});
    }
  };
  if (name.empty()) {
    add_all(folder_.uploads(), std::string(upload_prefix));
    if (!root_.empty()) add_all(root_, "");
  } else if (const Place place = find(name); fs::is_directory(place.path)) {
    add_all(place.path, name + '/');
  }
  return {{"entries", entries},
          {"offset", offset},
          {"limit", most_listed},
          {"total", total},
          {"has_root", !root_.empty()}};
}

std::string DataPlaces::without_server_paths(std::string text) const {
  std::vector<std::string> folders;
  for (const fs::path& folder :
       {folder_.uploads(), folder_.study_files(), folder_.studies(), root_}) {
    if (folder.empty()) continue;
    for (const fs::path& spelling : {folder, fs::weakly_canonical(folder)})
      folders.push_back(spelling / "");
  }
  std::ranges::sort(folders, std::greater(), &std::string::size);
  for (const std::string& folder : folders) {
    for (std::size_t at = 0; (at = text.find(folder, at)) != std::string::npos; ++at) {
      if (at == 0 || boost::is_any_of(" \n\"'(")(text[at - 1])) text.erase(at, folder.size());
    }
  }
  return text;
}

std::unique_ptr<http::Upload> DataPlaces::receive(const std::string& file) const {
  std::string name = file.substr(file.size() - std::min<std::size_t>(file.size(), 80));
  std::ranges::replace_if(
      name, !(boost::is_alnum(std::locale::classic()) || boost::is_any_of(".-")), '_');
  return std::make_unique<IncomingData>(
      folder_, name.empty() || name.starts_with('.') ? "data" + name : name, limits_);
}

void DataPlaces::remove_upload(const std::string& name) const {
  const fs::path upload = folder_.uploads() / name;
  if (name.starts_with('.') || !fs::is_directory(upload))
    throw http::StatusError(404, "there is no upload {:.100}", name);
  fs::remove_all(upload);
}

}  // namespace brood::producer
