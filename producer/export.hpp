// Writes one individual of a study to a file.
#pragma once

#include "producer/archive.hpp"

namespace brood::producer {

/// The file's extension says what is written: its model, or its genome. The default is the best.
IndividualId export_individual(Archive& archive, std::optional<IndividualId> id,
                               const fs::path& file);

}  // namespace brood::producer
