// What the dashboard shows of an image model's mistakes, and of the labels that seem wrong.
#pragma once

#include "tasks/images/head.hpp"

namespace brood::images {

std::unique_ptr<Reviewer> make_reviewer(const ImageKind& kind, const Json& settings,
                                        const DataFiles& data);

}  // namespace brood::images
