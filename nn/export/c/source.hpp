// A model as plain C: a source file that needs only the C library's maths, and its header.
#pragma once

#include "nn/export/formats.hpp"

namespace brood::nn::c {

/// `stem` is the file's name, from which those of the functions and macros are made.
std::string source_of(const Model& model, const std::string& stem);
std::vector<ExportedFile> header_of(const Model& model, const std::string& stem);
void require_may_write_header(const std::filesystem::path& source);

/// A report's line on its `Memory`.
std::string memory_of(const Model& model);

}  // namespace brood::nn::c
