// Has `brood label` choose frames of a lab's video or folder, and hands them on as a zip file.
#pragma once

#include "producer/lab/data_places.hpp"
#include "producer/store/folder.hpp"

namespace brood::producer {

/// `options` may have `count` and `format`. Gives the pieces of the file, and then an empty one.
std::function<std::string()> stream_proposals(const StudyFolder& study,
                                              const DataPlaces::Place& frames, const Json& options,
                                              const fs::path& scratch);

}  // namespace brood::producer
