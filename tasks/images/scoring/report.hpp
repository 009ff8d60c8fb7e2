// What a team needs to know of a finished image model.
#pragma once

#include "tasks/contract/reporter.hpp"
#include "tasks/images/head.hpp"

namespace brood::images {

/// Every metric with its interval, a column for each split, and then the head's details.
std::string scores_report(const NamedScores& splits, const Aims& aims);

/// For a model's description: the thresholds, and `few_examples` if they rest on a handful.
Json thresholds_of(const Scores& scores);
/// A line, if a description has `few_examples`.
std::string caution_on_thresholds(const Json& description);

class ImageReporter : public Reporter {
 public:
  ImageReporter(const ImageKind& kind, DataFiles data) : kind_(kind), data_(std::move(data)) {}

  std::string run_test(const Finalist& finalist) const override;
  std::string run_test_with(const Run& model, const Finalist& finalist) const override;
  Finalist in_int8(Finalist finalist) const override;
  Json test_metrics(const Finalist& finalist) const override;
  Overview overview(const Finalist& finalist) const override;
  Json beside(const nn::Model& earlier, const Finalist& finalist) const override;
  std::string report(const Finalist& finalist, const Aims& aims) const override;
  std::string compare_precisions(const Finalist& floats, const Finalist& int8) const override;

 protected:
  /// Both splits are scored at the thresholds that suit the validation split.
  struct ScoredFinalist {
    ImageSet validation;
    ImageSet test;
    std::unique_ptr<Head> head;
    std::unique_ptr<Scores> on_validation;
    std::unique_ptr<Scores> on_test;  // Null without test outputs.
  };
  std::unique_ptr<ScoredFinalist> scored(const Finalist& finalist) const;

 private:
  ImageSet test_split(const Finalist& finalist) const;

  ImageKind kind_;
  DataFiles data_;
};

/// For `nn::Model::legend`.
std::string legend_of(const ImageKind& kind, const Json& settings, const nn::Model& model);

/// For a review: the examples in the order of `key`, and how many there are.
Json first_by(Json::array_t examples, const std::string& key, bool highest_first,
              const std::string& list_name = "patches");

/// Small images are too small to draw on. The second has a line of text at its top.
Image enlarged(const Image& image);
Image captioned(const Image& image, std::string_view text);

}  // namespace brood::images
