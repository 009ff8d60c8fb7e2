// Files and descriptors that clean up after themselves, and writes that are whole or absent.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/errors.hpp"

namespace brood {

namespace fs = std::filesystem;

/// The disk did not take a write. Trying again later may work.
class DiskError : public Error {
 public:
  using Error::Error;
};

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// What `errno` says.
std::string last_system_error();

/// Whether `path`, with all links followed, is `folder` or lies below it.
bool is_inside(const fs::path& path, const fs::path& folder);
/// From now on this process reads nothing outside these places, wherever users' links and lists of
/// files may lead. Call it before any thread starts.
void confine_reading(const std::vector<fs::path>& places);
/// Throws if that forbids the path. The functions here ask it themselves.
void require_may_read(const fs::path& path);

/// Empty if the file cannot be opened.
Descriptor open_to_read(const fs::path& path);
/// The next piece of a file; empty at its end.
std::string read_piece(const Descriptor& file);
std::string read_file(const fs::path& path);

/// A file that appears under its name only once it is complete and on disk.
class NewFile {
 public:
  static constexpr std::string_view prefix = ".partial-";

  explicit NewFile(fs::path path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  fs::path partial_;
  Descriptor file_;
};

void write_file(const fs::path& path, std::string_view bytes);

/// Locks a file or folder for as long as the descriptor lives. Empty if somebody else holds it.
Descriptor try_lock(const fs::path& path);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace brood
