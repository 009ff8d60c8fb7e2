// The data that a lab's server offers: what lies below its data root, and what was uploaded.
// Requests name it by a path from that root, or as `upload:NAME`.
#pragma once

#include "common/http/routes.hpp"
#include "common/json.hpp"
#include "producer/lab/lab_folder.hpp"
#include "producer/lab/unpacking.hpp"

namespace brood::producer {

class DataPlaces {
 public:
  /// `root` may be empty.
  DataPlaces(const LabFolder& folder, const fs::path& root, UnpackingLimits limits);

  struct Place {
    fs::path path;
    fs::path boundary;  // The root or the upload, which nothing in it may lead out of.
  };
  /// Throws `Misuse` unless it exists, and is inside.
  Place find(const std::string& name) const;
  /// As `GET /v1/data` has it.
  Json list(const std::string& name, std::int64_t offset) const;
  /// A message that names data and studies as requests do, and not by the server's paths.
  std::string without_server_paths(std::string text) const;

  /// `file` is the user's name for it. Nothing stays unless all of it arrives and is accepted.
  std::unique_ptr<http::Upload> receive(const std::string& file) const;
  void remove_upload(const std::string& name) const;

 private:
  const LabFolder& folder_;
  fs::path root_;
  UnpackingLimits limits_;
};

}  // namespace brood::producer
