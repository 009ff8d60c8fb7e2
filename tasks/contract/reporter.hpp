// Judges the trained models that a study has chosen.
#pragma once

#include <functional>

#include "nn/model.hpp"

namespace brood {

/// A kept individual, and what its model gives.
struct Finalist {
  Json settings;  // Of its role.
  Json metrics;
  /// Null if its evaluator uploaded an ONNX file that brood cannot read.
  std::shared_ptr<const nn::Model> model;
  std::string validation_outputs;
  std::string test_outputs = {};  // From `Reporter::run_test`. Empty if the test could not run.
};

/// What a user wants a classifier's threshold for.
struct Aims {
  std::vector<double> recalls = {};
  std::vector<double> precisions = {};
};

/// What a report opens with. Each part is whole lines, or empty.
struct Overview {
  std::string class_table = {};
  std::string headline = {};  // The figure that says most, on each split.
  std::string advice = {};    // On which labels would help.
};

/// Nothing else sees the test split.
class Reporter {
 public:
  /// From the first input of `batch` examples to the first output.
  using Run = std::function<std::vector<float>(const std::vector<float>& input, std::size_t batch)>;

  virtual ~Reporter() = default;
  /// What the plain forward pass gives for the test split, which must exist, in the form of the
  /// validation outputs.
  virtual std::string run_test(const Finalist& finalist) const = 0;
  /// As `run_test`, for an ONNX file from a user's evaluator, whatever its graph.
  virtual std::string run_test_with(const Run& model, const Finalist& finalist) const = 0;
  /// The same individual with its model, which it must have, in int8. The model is calibrated on
  /// the train split and has thresholds of its own. There are no test outputs yet.
  virtual Finalist in_int8(Finalist finalist) const = 0;
  /// Null without test outputs.
  virtual Json test_metrics(const Finalist& finalist) const = 0;
  virtual Overview overview(const Finalist& finalist) const = 0;
  /// An earlier study's model set against the finalist, as `brood compare --json` has it. Null if
  /// the two do different jobs, or if the earlier one was trained on all images that could tell.
  virtual Json beside(const nn::Model& earlier, const Finalist& finalist) const = 0;
  /// The interface and all figures of an exported model.
  virtual std::string report(const Finalist& finalist, const Aims& aims) const = 0;
  /// A table of what one individual gives in floats and in int8.
  virtual std::string compare_precisions(const Finalist& floats, const Finalist& int8) const = 0;
  /// The metrics, by split, of several roles' models that run one after another. Null if the
  /// finalists make no such cascade.
  virtual Json cascade(const std::vector<Finalist>& /*finalists*/) const { return nullptr; }
};

/// Looks through the training and validation splits for labels that a model suggests are wrong.
class LabelCheck {
 public:
  virtual ~LabelCheck() = default;
  /// Runs the model for about a second. Gives how far the check has come, and at last what it
  /// found.
  virtual Json advance() = 0;
};

/// Shows what an individual gets wrong, from the validation outputs that were kept with its model.
class Reviewer {
 public:
  virtual ~Reviewer() = default;
  virtual Json review(std::string_view outputs) const = 0;
  /// Null for a model that cannot judge labels. The reviewer must outlive the check.
  virtual std::unique_ptr<LabelCheck> check_labels(const nn::Model& model) const = 0;
  /// An example as PNG; empty if there is none of that index. The training split's follow those of
  /// the validation split.
  virtual std::string picture(std::size_t index) const = 0;
};

}  // namespace brood
