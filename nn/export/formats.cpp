#include "nn/export/formats.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.hpp"
#include "nn/export/c/source.hpp"
#include "nn/export/keras.hpp"
#include "nn/export/onnx.hpp"
#include "nn/export/tflite/file.hpp"

namespace brood::nn {
namespace {

/// For a format whose bytes do not depend on the file's name.
template <std::string (*write)(const Model&)>
std::string under_any_name(const Model& model, const std::string&) {
  return write(model);
}

constexpr std::array all_formats{
    Format{.extension = ".onnx",
           .name = "ONNX",
           .write = under_any_name<to_onnx>,
           .write_channels_first = to_onnx_channels_first},
    Format{.extension = ".h5",
           .name = "Keras",
           .write = under_any_name<to_keras>,
           .obstacle = keras_obstacle,
           .holds_int8 = false},
    Format{.extension = ".c",
           .name = "C",
           .write = c::source_of,
           .companions = c::header_of,
           .check_companions = c::require_may_write_header},
    Format{.extension = ".tflite",
           .name = "TFLite",
           .write = under_any_name<tflite::file_of>,
           .obstacle = tflite::obstacle,
           .remarks = tflite::remarks_on},
};

std::optional<std::string> obstacle_to(const Format& format, const Model& model) {
  if (model.int8 && !format.holds_int8) return "it is in int8";
  return format.obstacle(model.network);
}

std::string extensions_for(const Model& model) {
  std::vector<std::string_view> extensions;
  for (const Format& format : all_formats) {
    if (!obstacle_to(format, model)) extensions.push_back(format.extension);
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
                                   const std::string& stem, bool channels_first) {
  if (channels_first && format.write_channels_first == nullptr)
    throw Misuse("--channels-first is for ONNX, and not for {}", format.name);
  if (const auto obstacle = obstacle_to(format, model)) {
    throw Misuse("this model cannot be exported for {}, as {}; export it as {}", format.name,
                 *obstacle, extensions_for(model));
  }
  std::vector<ExportedFile> files;
  files.push_back(
      {.extension = std::string(format.extension),
       .bytes = channels_first ? format.write_channels_first(model) : format.write(model, stem)});
  if (format.companions != nullptr)
    std::ranges::move(format.companions(model, stem), std::back_inserter(files));
  return files;
}

void export_model(const Model& model, const fs::path& file) {
  const Format* format = find_format(file.extension().string());
  if (format == nullptr) throw Misuse("{} must end in {}", file.string(), extensions_for(model));
  format->check_companions(file);
  for (const auto& [extension, bytes] : exported(model, *format, file.stem()))
    write_file(fs::path(file).replace_extension(extension), bytes);
}

}  // namespace brood::nn
