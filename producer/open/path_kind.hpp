// Tells what a path on the command line is, so that a command that is given the wrong kind of thing
// can say what to type.
#pragma once

#include <initializer_list>

#include "common/files.hpp"

namespace brood::producer {

enum class PathKind {
  missing,
  study_folder,
  part_of_study,  // Such as its database.
  study_file,
  genome,
  unknown_json,  // Broken, or a pipe. It passes for a study file or a genome, whose readers say
                 // more.
  onnx_model,
  other_export,
  ditef_state,
  archive,
  table,
  data,  // Any other file or folder. Where data is wanted, a table passes too.
};

/// Reads no more than it must, and nothing from a pipe.
PathKind kind_of(const fs::path& path);

/// Gives the path's kind if it is among `wanted`. Else it throws a `Misuse` that says what the path
/// is, then `expectation`, as in "train takes a genome", and then what to type for such a path.
/// For a path that does not exist it throws an `Error`.
PathKind require_kind(const fs::path& path, std::initializer_list<PathKind> wanted,
                      std::string_view expectation);

}  // namespace brood::producer
