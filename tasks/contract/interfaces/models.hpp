// How a problem's individuals have models, and how chosen ones are judged.
#pragma once

#include "nn/model.hpp"
#include "tasks/contract/problem.hpp"

namespace brood {

/// A kept individual, and what its model gives.
struct Finalist {
  Json settings;  // Its role's.
  Json metrics;
  /// Null if its evaluator uploaded an ONNX file that brood cannot read.
  std::shared_ptr<const nn::Model> model;
  std::string validation_outputs;
  std::string test_outputs = {};  // From `Reporter::run_test`. Empty if that could not run.
};

/// What a user wants a classifier's threshold for.
struct Aims {
  std::vector<double> recalls = {};
  std::vector<double> precisions = {};
};

/// Judges chosen models. Nothing else sees the test split.
class Reporter {
 public:
  virtual ~Reporter() = default;
  /// What the plain forward pass gives for the test split, which must exist, in the form of the
  /// validation outputs.
  virtual std::string run_test(const Finalist& finalist) const = 0;
  /// Null without test outputs.
  virtual Json test_metrics(const Finalist& finalist) const = 0;
  /// The text that goes with an exported model.
  virtual std::string report(const Finalist& finalist, const Aims& aims) const = 0;
};

/// For a problem whose roles' models run one after another.
class CascadeReporter : public virtual Reporter {
 public:
  /// The metrics of them all together, by split. Null if they are too few for that.
  virtual Json cascade(const std::vector<Finalist>& finalists) const = 0;
};

/// An evaluation trains a model, which the study keeps if it is among the best. That is dear, so
/// candidates travel one to a task, and no genome is trained twice.
class TrainsModels {
 public:
  virtual ~TrainsModels() = default;
  virtual std::unique_ptr<Reporter> reporter(const DataFiles& data) const = 0;
  /// What one of its models takes and gives.
  virtual std::string legend(const nn::Model& model) const = 0;
};

/// Shows what an individual gets wrong, from the validation outputs that were kept with it.
class Reviewer {
 public:
  virtual ~Reviewer() = default;
  virtual Json review(std::string_view outputs) const = 0;
  /// A validation example as PNG; empty if there is none of that index.
  virtual std::string picture(std::size_t index) const = 0;
};

class Reviewable {
 public:
  virtual ~Reviewable() = default;
  virtual std::unique_ptr<Reviewer> reviewer(const DataFiles& data) const = 0;
};

/// A genome is a whole network, with its weights.
class GenomeIsModel {
 public:
  virtual ~GenomeIsModel() = default;
  virtual nn::Model model_of(const Genome& genome) const = 0;
  /// What the exported model takes and gives.
  virtual std::string legend() const = 0;
};

/// A chosen genome can be tried on cases that the search never saw, with no training.
class TestsGenomes {
 public:
  virtual ~TestsGenomes() = default;
  /// Null if there are no such cases.
  virtual Json test_metrics(const Genome& genome, const DataFiles& data) const = 0;
  /// A sentence, if the metrics of a split show that something simpler is as good.
  virtual std::optional<std::string> shortfall(const Json& /*metrics*/,
                                               std::string_view /*split*/) const {
    return std::nullopt;
  }
};

}  // namespace brood
