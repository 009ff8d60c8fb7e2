// A file named by its SHA-256, which appears only if its bytes really have that hash.
#pragma once

#include <string>
#include <string_view>

#include "common/crypto.hpp"
#include "common/files.hpp"

namespace brood {

class HashCheck {
 public:
  explicit HashCheck(std::string expected) : expected_(std::move(expected)) {}

  void add(std::string_view bytes) { hash_.add(bytes); }
  void finish() {
    const std::string actual = hash_.finish();
    if (actual != expected_) throw Misuse("the bytes of blob {} hash to {}", expected_, actual);
  }

 private:
  std::string expected_;
  Sha256 hash_;
};

class NewBlob {
 public:
  NewBlob(const fs::path& path, std::string hash) : file_(path), check_(std::move(hash)) {}

  void write(std::string_view bytes) {
    check_.add(bytes);
    file_.write(bytes);
  }

  void commit() {
    check_.finish();
    file_.commit();
  }

 private:
  NewFile file_;
  HashCheck check_;
};

/// Writes `bytes` into `folder` and gives their name.
inline std::string write_blob(const fs::path& folder, std::string_view bytes) {
  std::string hash = sha256(bytes);
  write_file(folder / hash, bytes);
  return hash;
}

}  // namespace brood
