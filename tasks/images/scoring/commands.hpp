// `brood predict`, `evaluate` and `compare`, for the model of any head.
#pragma once

#include <iosfwd>

#include "tasks/images/data/packing.hpp"
#include "tasks/images/data/training_record.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

/// Throws unless the model gives what its description says.
std::unique_ptr<Head> head_of(HeadMaker make_head, const RunnableModel& model,
                              std::optional<double> threshold);

/// Writes CSV. A file that it cannot use gets a warning, and an error follows the last row.
void predict_files(HeadMaker make_head, const RunnableModel& model, const PredictRequest& request,
                   std::ostream& out);

/// A model, and the user's data as that model takes it.
struct ModelOnData {
  std::string name;
  Json description;
  TrainingRecord trained_on;
  NamedSplit split;
  /// For any of the split's images.
  std::function<std::unique_ptr<Scores>(const ImageSet&)> score;
};
ModelOnData on_data(HeadMaker make_head, const RunnableModel& model,
                    const EvaluateRequest& request);

Findings evaluate_model(ModelOnData model, const EvaluateRequest& request);
Findings compare_models(ModelOnData first, ModelOnData second, const EvaluateRequest& request);

/// These three have the form that a `ProblemKind` takes.
template <HeadMaker MakeHead>
void predict_with(const RunnableModel& model, const PredictRequest& request, std::ostream& out) {
  predict_files(MakeHead, model, request, out);
}
template <HeadMaker MakeHead>
Findings evaluate_with(const RunnableModel& model, const EvaluateRequest& request) {
  return evaluate_model(on_data(MakeHead, model, request), request);
}
template <HeadMaker MakeHead>
Findings compare_with(const RunnableModel& first, const RunnableModel& second,
                      const EvaluateRequest& request) {
  return compare_models(on_data(MakeHead, first, request), on_data(MakeHead, second, request),
                        request);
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
