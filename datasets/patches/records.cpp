// Reads TFRecord files: each record is a length, its checksum, the bytes and their checksum.
#include <bit>
#include <boost/crc.hpp>
#include <fstream>

#include "common/crypto.hpp"
#include "common/progress.hpp"
#include "datasets/patches/example.hpp"
#include "datasets/patches/sources.hpp"

namespace brood::datasets {
namespace {

constexpr std::uint64_t max_record_bytes = 64 << 20;
/// A record does not name its frame, so this many neighbours count as one.
constexpr std::size_t records_per_origin = 10;

std::uint32_t masked_checksum(std::string_view bytes) {
  boost::crc_optimal<32, 0x1edc6f41, ~0U, ~0U, true, true> castagnoli;
  castagnoli.process_bytes(bytes.data(), bytes.size());
  return std::rotr(static_cast<std::uint32_t>(castagnoli.checksum()), 15) + 0xa282ead8;
}

template <class Number>
Number number_from(const std::string& bytes) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

std::string read_exactly(std::istream& in, std::size_t size) {
  std::string bytes(size, '\0');
  if (!in.read(bytes.data(), static_cast<std::streamsize>(size))) throw Error("it is cut short");
  return bytes;
}

std::string read_checked(std::istream& in, std::size_t size) {
  std::string bytes = read_exactly(in, size);
  if (number_from<std::uint32_t>(read_exactly(in, 4)) != masked_checksum(bytes))
    throw Error("its checksum is wrong; the file is damaged, compressed or no TFRecord file");
  return bytes;
}

LabelledImage read_record(std::istream& in, const PatchReading& reading, Sha256& contents) {
  const auto size = number_from<std::uint64_t>(read_checked(in, 8));
  if (size > max_record_bytes)
    throw Error("it has {} bytes, and the limit is {}", size, max_record_bytes);
  const std::string bytes = read_checked(in, size);
  contents.add(bytes);
  LabelledImage patch = parse_example(bytes);
  if (!reading.needs_circles) patch.circle.reset();
  if (reading.needs_circles && patch.label == ball_label && !patch.circle)
    throw Error("it is a ball without a circle, which a positioner needs");
  return patch;
}

}  // namespace

bool is_record_file(const fs::path& file) {
  const std::string extension = extension_of(file);
  return extension.starts_with(".tfrec") || extension.starts_with(".record");
}

void read_records(const fs::path& folder, const std::vector<std::string>& files,
                  const PatchReading& reading, LabelledImages& data) {
  for (const std::string& name : files) {
    const fs::path file = folder / name;
    refuse_special_file(file);
    require_may_read(file);
    std::ifstream in(file, std::ios::binary);
    if (!in) throw Error("cannot read {}: {}", file.string(), last_system_error());
    const Split split = split_among_words(name).value_or(Split::train);
    Sha256 contents;
    Progress progress("reading the bytes of " + name, fs::file_size(file));
    for (std::size_t number = 1; in.peek() != EOF; ++number) {
      const std::string place = fmt::format("{}, record {}", file.string(), number);
      const std::streamoff start = in.tellg();
      LabelledImage patch;
      try {
        patch = read_record(in, reading, contents);
      } catch (const Error& error) {
        throw Error("{}: {}", place, error.what());
      }
      patch.name = fmt::format("{}, record {}", name, number);
      patch.origin = fmt::format("{} {}", file.stem().string(), (number - 1) / records_per_origin);
      patch.split = split;
      progress.advance(in.tellg() - start);
      if (patch.label != ball_label && !reading.needs_others) continue;
      conform_patch(patch, reading, place);
      data.images.push_back(std::move(patch));
    }
    data.fingerprint.add(files.size() == 1 ? "the records" : name, contents.finish());
  }
}

}  // namespace brood::datasets
