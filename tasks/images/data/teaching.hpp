// Learning from images that no person has labelled: a trained network, the teacher, labels them,
// and they join the training split.
#pragma once

#include "tasks/images/head.hpp"

namespace brood::images {

/// A data's summary has this flag if the study's own networks are to be the teachers.
constexpr const char* needs_teacher_key = "needs_teacher";

/// Gives a study's data file again, with the teacher's labels on its unlabelled images.
std::string taught_data(const Head& head, const RunnableModel& teacher, const fs::path& file,
                        const fs::path& shards);

/// The training split, with the file's unlabelled images if those have a teacher's labels.
ImageSet with_taught_images(ImageSet train, const fs::path& file, const fs::path& shards);

}  // namespace brood::images
