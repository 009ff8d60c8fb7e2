// Tells the labels that `brood label` has proposed from those that a person has checked. A marker
// file lists the files of labels with their digests, so a file that a tool has saved counts as
// checked.
#pragma once

#include "datasets/boxes/annotations.hpp"

namespace brood::datasets {

constexpr std::string_view model_labels_marker = "MODEL-LABELLED.txt";
/// Of the predictions in Label Studio's tasks, which keep that name through an export.
constexpr std::string_view proposing_model = "brood";

/// Writes the marker into `folder`, for the files of labels below it.
void mark_as_model_labelled(const fs::path& folder, const std::vector<std::string>& files);

/// Sets `is_model_labelled` by the markers among the source's files.
void find_model_labels(const Source& source, std::vector<AnnotatedImage>& images);

/// Throws if no other image is left. `path` names the data.
void leave_out_model_labelled(Annotations& annotations, const fs::path& path);

}  // namespace brood::datasets
