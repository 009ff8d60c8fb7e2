// Stores the user's data in a new study, and checks that a resume brings the same.
#pragma once

#include "producer/open/open.hpp"
#include "producer/store/reader.hpp"

namespace brood::producer {

/// With an `earlier` study, its training data is mixed in.
void store_data(OpenedStudy& study, const fs::path& path, StudyReader* earlier);
/// For a study that has its labelled data.
void store_unlabelled_data(OpenedStudy& study, const fs::path& path);

/// These throw `Misuse`. `difference` says what the stored study has.
[[noreturn]] void refuse_other(const StudyFolder& folder, std::string_view difference);
void require_same_data(const Definition& stored, const fs::path& path, PendingFolder& pending);
void require_same_unlabelled_data(const Definition& stored, const fs::path& path,
                                  const StudyFolder& folder);

}  // namespace brood::producer
