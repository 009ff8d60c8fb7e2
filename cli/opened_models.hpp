// The models that a command line names, ready to run in ONNX Runtime.
#pragma once

#include "tasks/contract/model_use.hpp"
#include "tasks/contract/problem.hpp"

namespace brood::cli {

/// An ONNX file. `command` is for the error about any other path.
RunnableModel open_model(const fs::path& file, std::string_view command);

/// Whether the path may hold the boxes that another program's detector has found.
bool names_boxes(const fs::path& path);
RunnableModel open_boxes(const fs::path& path);

/// Either of those, or a study's best model as the study has judged it.
RunnableModel open_any_model(const fs::path& path, std::string_view command);

/// Throws unless the problem's models take files.
const ProblemKind& problem_of(const RunnableModel& model);

}  // namespace brood::cli
