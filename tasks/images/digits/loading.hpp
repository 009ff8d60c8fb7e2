// From IDX files or class folders to a study's data.
#pragma once

#include "datasets/audit.hpp"
#include "tasks/contract/problem.hpp"

namespace brood::digits {

/// The summary has the images' `shape` and the `classes`.
Data load_pictures(const Json& settings, const std::filesystem::path& folder,
                   const std::filesystem::path& shards);
/// Splits them as version 0.2 did, for its checkpoints.
Data load_pictures_as_released(const Json& settings, const std::filesystem::path& folder,
                               const std::filesystem::path& shards);
datasets::Audit audit_pictures(const Json& settings, const std::filesystem::path& folder);

}  // namespace brood::digits
