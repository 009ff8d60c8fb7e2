// `brood label`. Both programs have it, as a study's model runs without ONNX Runtime.
#pragma once

#include "cli/program.hpp"

namespace brood::cli {

void add_label_command(CLI::App& app,
                       const std::function<RunnableModel(const fs::path&)>& open_onnx_file);

}  // namespace brood::cli
