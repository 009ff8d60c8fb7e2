#include "tasks/images/ball_detector/cascade.hpp"

#include <algorithm>
#include <numeric>

#include "tasks/contract/outcome.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/images/ball_detector/head.hpp"
#include "tasks/images/ball_detector/scores.hpp"
#include "tasks/images/scoring/report.hpp"

namespace brood::ball {
namespace {

/// Each stage sees what the one before let through, and the positioner what the last one did.
Json run_in_a_row(const std::vector<Finalist>& stages, const datasets::ImageSet& patches,
                  std::string Finalist::* outputs) {
  Json figures = Json::object();
  std::vector<float> passing(patches.size(), 1);
  for (const Finalist& stage : stages) {
    const double share =
        std::reduce(passing.begin(), passing.end(), 0.0) / static_cast<double>(passing.size());
    for (const std::string cost : {"macs", "latency_ms"}) {
      const auto own = number_among(stage.metrics, cost);
      if (!own) continue;
      const double before = figures.value("mean_" + cost, 0.0);
      figures["mean_" + cost] = before + share * *own;
    }
    if (role_in(stage.settings) == Role::positioner) continue;
    if ((stage.*outputs).empty()) return nullptr;
    const std::vector<float> scores = unpack_outputs(stage.*outputs);
    const double threshold = number_among(stage.metrics, "threshold").value_or(0);
    for (std::size_t i = 0; i < passing.size(); ++i) {
      if (scores.at(i) < threshold) passing[i] = 0;
    }
  }
  const Json metrics = score(Role::classifier, patches, passing, 1)->metrics();
  figures.update({{"recall", metrics.at("recall")}, {"precision", metrics.at("precision")}});
  return figures;
}

class DetectorReporter : public images::ImageReporter {
 public:
  explicit DetectorReporter(const DataFiles& data) : ImageReporter(image_kind(), data) {}

  Json cascade(const std::vector<Finalist>& finalists) const override {
    std::vector<Finalist> stages = finalists;
    std::ranges::stable_partition(
        stages, [](const Finalist& one) { return role_in(one.settings) == Role::preclassifier; });
    if (stages.size() < 2 || role_in(stages.front().settings) == Role::positioner) return nullptr;
    const auto first = scored(stages.front());
    Json figures;
    figures["validation"] = run_in_a_row(stages, first->validation, &Finalist::validation_outputs);
    if (!first->on_test) return figures;
    const Json on_test = run_in_a_row(stages, first->test, &Finalist::test_outputs);
    if (!on_test.is_null()) figures["test"] = on_test;
    return figures;
  }
};

}  // namespace

std::unique_ptr<Reporter> make_reporter(const DataFiles& data) {
  return std::make_unique<DetectorReporter>(data);
}

}  // namespace brood::ball
