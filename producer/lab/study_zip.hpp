// A study's whole folder as a zip file, even while the study runs.
#pragma once

#include <functional>

#include "producer/store/folder.hpp"

namespace brood::producer {

/// Gives the file a piece at a time. It needs room in `scratch` for a copy of the database.
std::function<std::string()> stream_study(const StudyFolder& folder, const fs::path& scratch);

}  // namespace brood::producer
