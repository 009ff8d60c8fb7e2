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
  unknown_json,  // Broken, unreadable, or a pipe.
  onnx_model,
  other_export,
  ditef_state,
  archive,
  table,
  data,  // Any other file or folder.
};

/// Reads no more than it must, and nothing from a pipe.
PathKind kind_of(const fs::path& path);

/// Gives the kind among `wanted` that the path is to be read as. A table counts as data. A pipe or
/// a broken file counts as a study file, a genome or data, whichever is first in `wanted`, as the
/// reader of that kind can say more.
///
/// Any other path throws a `Misuse` that says what the path is, then `expectation`, as in "train
/// takes a genome", and then what to type for such a path. A missing path throws an `Error`.
PathKind require_kind(const fs::path& path, std::initializer_list<PathKind> wanted,
                      std::string_view expectation);

}  // namespace brood::producer
