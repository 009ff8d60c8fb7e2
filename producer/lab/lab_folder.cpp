#include "producer/lab/lab_folder.hpp"

#include <sys/stat.h>

#include "common/crypto.hpp"
#include "common/http/access.hpp"
#include "producer/store/folder.hpp"

namespace brood::producer {
namespace {

constexpr std::string_view servers_folder = ".serve";
constexpr std::string_view token_name = "token";

}  // namespace

std::string LabFolder::token_for(const fs::path& path) {
  const fs::path file = path / servers_folder / token_name;
  return fs::exists(file) ? http::load_token(file) : random_hex(16);
}

LabFolder::LabFolder(const fs::path& path) : path_(fs::absolute(path)) {
  if (fs::exists(path) && !fs::is_directory(path))
    throw Misuse("{} must be a folder, but is a file", path.string());
  if (fs::exists(StudyFolder{path}.database()))
    throw Misuse("{} is one study's folder; serve takes the folder above it", path.string());
  fs::create_directories(own());
  lock_ = try_lock(own());
  if (!lock_) throw Error("another brood serves {}", path.string());
  fs::remove_all(scratch());
  for (const fs::path& folder : {entries(), study_files(), uploads(), scratch()})
    fs::create_directories(folder);
}

fs::path LabFolder::own() const { return path_ / servers_folder; }
fs::path LabFolder::token_file() const { return own() / token_name; }

void LabFolder::keep_token(const std::string& token) const {
  const mode_t usual = umask(077);
  NewFile file(token_file());
  umask(usual);
  file.write(token + '\n');
  file.commit();
}

}  // namespace brood::producer
