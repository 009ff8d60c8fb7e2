// `brood predict` and `brood evaluate`, for the model of any head.
#pragma once

#include <iosfwd>

#include "tasks/images/data/packing.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

/// Writes CSV. An image that it cannot use gets a warning, and an error follows the last row.
void predict_files(HeadMaker make_head, const RunnableModel& model, const PredictRequest& request,
                   std::ostream& out);

Findings evaluate_model(HeadMaker make_head, const RunnableModel& model,
                        const EvaluateRequest& request);

/// These two have the form that a `ProblemKind` takes.
template <HeadMaker MakeHead>
void predict_with(const RunnableModel& model, const PredictRequest& request, std::ostream& out) {
  predict_files(MakeHead, model, request, out);
}
template <HeadMaker MakeHead>
Findings evaluate_with(const RunnableModel& model, const EvaluateRequest& request) {
  return evaluate_model(MakeHead, model, request);
}

/// Which examples a request means.
class ChosenSplit {
 public:
  ChosenSplit(const EvaluateRequest& request, bool data_has_splits);

  /// Data with no splits of its own is split as for a search only if a split is named.
  static bool needs_splitting(const EvaluateRequest& request) { return request.split.has_value(); }
  bool has(Split split) const { return !split_ || *split_ == split; }
  std::string name() const;

 private:
  std::optional<Split> split_;
};

/// These two serve `Head::read` for small images.
datasets::ImageReading reading_for(const EvaluateRequest& request, Shape input, ValueRange range);
NamedSplit chosen_images(datasets::LabelledImages data, const EvaluateRequest& request,
                         const TargetOf& target_of);

}  // namespace brood::images
