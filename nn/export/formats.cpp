#include "nn/export/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.hpp"
#include "nn/export/c/source.hpp"
#include "nn/export/keras.hpp"
#include "nn/export/onnx.hpp"

namespace brood::nn {
namespace {

/// For a format whose bytes do not depend on the file's name.
template <std::string (*write)(const Model&)>
std::string under_any_name(const Model& model, const std::string&) {
  return write(model);
}

constexpr std::array all_formats{
    Format{".onnx", "ONNX", under_any_name<to_onnx>},
    Format{".h5", "Keras", under_any_name<to_keras>, keras_obstacle},
    Format{.extension = ".c",
           .name = "C",
           .write = c::source_of,
           .companions = c::header_of,
           .check_companions = c::require_may_write_header,
           .remarks = c::memory_of},
};

std::string extensions_for(const Network& network) {
  std::vector<std::string_view> extensions;
  for (const Format& format : all_formats) {
    if (!format.obstacle(network)) extensions.push_back(format.extension);
  }
  return fmt::to_string(fmt::join(extensions, " or "));
}

}  // namespace

std::span<const Format> formats() { return all_formats; }

const Format* find_format(std::string_view extension) {
  const auto* found = std::ranges::find(all_formats, extension, &Format::extension);
  return found == all_formats.end() ? nullptr : found;
}

std::vector<ExportedFile> exported(const Model& model, const Format& format,
                                   const std::string& stem) {
  if (const auto obstacle = format.obstacle(model.network)) {
    throw Misuse("this model cannot be exported for {}, as {}; export it as {}", format.name,
                 *obstacle, extensions_for(model.network));
  }
  std::vector<ExportedFile> files;
  files.push_back({.extension = std::string(format.extension), .bytes = format.write(model, stem)});
  if (format.companions != nullptr)
    std::ranges::move(format.companions(model, stem), std::back_inserter(files));
  return files;
}

void export_model(const Model& model, const fs::path& file) {
  const Format* format = find_format(file.extension().string());
  if (format == nullptr)
    throw Misuse("{} must end in {}", file.string(), extensions_for(model.network));
  format->check_companions(file);
  for (const auto& [extension, bytes] : exported(model, *format, file.stem()))
    write_file(fs::path(file).replace_extension(extension), bytes);
}

}  // namespace brood::nn
