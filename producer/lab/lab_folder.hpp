// A folder of studies, and the files that its server keeps there for itself.
#pragma once

#include "common/files.hpp"

namespace brood::producer {

/// Only one server at a time may have it.
class LabFolder {
 public:
  /// The token that an earlier server made for the folder, or else a new one.
  static std::string token_for(const fs::path& path);

  explicit LabFolder(const fs::path& path);

  const fs::path& studies() const { return path_; }
  fs::path entries() const { return own() / "orders"; }
  fs::path study_files() const { return own() / "study-files"; }
  fs::path uploads() const { return own() / "uploads"; }
  /// It is emptied at each start.
  fs::path scratch() const { return own() / "scratch"; }
  fs::path token_file() const;

  /// For later servers and for scripts. Other users cannot read the file. It changes the umask for
  /// a moment, so no other thread may be making files.
  void keep_token(const std::string& token) const;

 private:
  fs::path own() const;

  fs::path path_;
  Descriptor lock_;
};

}  // namespace brood::producer
