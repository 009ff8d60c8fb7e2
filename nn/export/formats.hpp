// The formats that a model can be exported in.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nn/model.hpp"

namespace brood::nn {

struct ExportedFile {
  std::string extension;
  std::string bytes;
};

struct Format {
  std::string_view extension;  // With its dot.
  std::string_view name;
  /// The bytes of the file with that extension. `stem` is the rest of its name.
  std::string (*write)(const Model& model, const std::string& stem);
  /// Why it cannot express a network, if so: "it decodes boxes".
  std::optional<std::string> (*obstacle)(const Network& network) = [](const Network&) {
    return std::optional<std::string>();
  };
  /// Any files that belong beside it, such as a header.
  std::vector<ExportedFile> (*companions)(const Model& model, const std::string& stem) = nullptr;
  /// Throws `Misuse` if one of the companions of `file` would replace a file that is not brood's.
  void (*check_companions)(const std::filesystem::path& file) = [](const std::filesystem::path&) {};
  /// Any lines for the report of an export.
  std::string (*remarks)(const Model& model) = nullptr;
  bool holds_int8 = true;
  /// In place of `write`, if the format can take images as [batch, channels, height, width].
  std::string (*write_channels_first)(const Model& model) = nullptr;
};

std::span<const Format> formats();
/// Null if no format has this extension.
const Format* find_format(std::string_view extension);

/// The format's own file comes first. Throws `Misuse` if the format cannot express the model.
std::vector<ExportedFile> exported(const Model& model, const Format& format,
                                   const std::string& stem, bool channels_first = false);
/// Writes them, in the format that the extension names.
void export_model(const Model& model, const std::filesystem::path& file);

}  // namespace brood::nn
