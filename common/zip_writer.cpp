#include "common/zip_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "common/errors.hpp"

namespace brood {

ZipWriter::ZipWriter() : writer_(archive_write_new(), archive_write_free) {
  archive_write_set_format_zip(writer_.get());
  archive_write_set_options(writer_.get(), "zip:compression-level=1");
  archive_write_set_bytes_per_block(writer_.get(), 0);
  const auto append = [](archive*, void* text, const void* bytes, std::size_t size) -> la_ssize_t {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  };
  check(archive_write_open(writer_.get(), &packed_, nullptr, append, nullptr));
}

void ZipWriter::begin_file(const std::string& name, std::size_t size, std::time_t changed) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  archive_entry_set_mtime(entry.get(), changed, 0);
  check(archive_write_header(writer_.get(), entry.get()));
}

void ZipWriter::write(std::string_view bytes) {
  check(archive_write_data(writer_.get(), bytes.data(), bytes.size()));
}

void ZipWriter::close() { check(archive_write_close(writer_.get())); }

void ZipWriter::check(std::ptrdiff_t status) const {
  if (status < 0) throw Error("cannot pack the zip file: {}", archive_error_string(writer_.get()));
}

}  // namespace brood
