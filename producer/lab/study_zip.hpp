// A study's whole folder as a zip file, even while the study runs.
#pragma once

#include <functional>

#include "producer/store/folder.hpp"

namespace brood::producer {

/// Gives the file a piece at a time. It needs room in `scratch` for a copy of the database.
std::function<std::string()> stream_study(const StudyFolder& folder, const fs::path& scratch);

/// The same for the files below any folder, other than zip files. The folder may be removed at
/// once.
std::function<std::string()> stream_unpacked_files(const fs::path& folder);

}  // namespace brood::producer
