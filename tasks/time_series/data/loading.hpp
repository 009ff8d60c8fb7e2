// From the user's CSV files to a study's data: the splits, the scaling, and the baselines.
#pragma once

#include "datasets/tables/recordings/recordings.hpp"
#include "tasks/contract/problem.hpp"
#include "tasks/time_series/data/recordings.hpp"

namespace brood::series {

/// The summary has the `columns`, and its `training_files`, with the baselines, go into each
/// model's description.
Data load_series(const Json& settings, const std::filesystem::path& path);
datasets::Fingerprint fingerprint_of_series(const Json& settings,
                                            const std::filesystem::path& path);
datasets::Audit audit_series(const Json& settings, const std::filesystem::path& path);

}  // namespace brood::series
