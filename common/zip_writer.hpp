// Writes a zip file into memory, from where it can be taken a piece at a time.
#pragma once

#include <ctime>
#include <memory>
#include <string>
#include <utility>

struct archive;

namespace brood {

class ZipWriter {
 public:
  ZipWriter();
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;

  void begin_file(const std::string& name, std::size_t size, std::time_t changed);
  void write(std::string_view bytes);
  void close();
  /// What has been packed since the last call. It may be nothing yet.
  std::string take() { return std::exchange(packed_, {}); }

 private:
  void check(std::ptrdiff_t status) const;

  std::string packed_;
  std::unique_ptr<archive, int (*)(archive*)> writer_;
};

}  // namespace brood
