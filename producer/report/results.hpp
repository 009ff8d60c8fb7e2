// What a study has found: its best individuals, judged on the test split.
#pragma once

#include "producer/report/study_result.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {

class Results {
 public:
  explicit Results(StudyReader& reader);

  StudyReader& reader() const { return reader_; }
  const Roles& roles() const { return roles_; }
  bool trains_models() const { return roles_.main().problem->as<TrainedProblem>() != nullptr; }

  StudyResult summary();
  /// The text that goes with an individual's model, which it must have. `remarks` are on its file.
  std::string report(IndividualId id, const Aims& aims, bool in_int8, const std::string& remarks);
  /// With thresholds of its own. Throws an error that says why if there is none.
  std::shared_ptr<const nn::Model> int8_model(IndividualId id) { return int8_finalist(id).model; }

 private:
  const Reporter& reporter();
  /// Empty unless its validation outputs were kept.
  std::optional<Finalist> finalist(IndividualId id, bool in_int8);
  /// It has no test outputs.
  const Finalist& int8_finalist(IndividualId id);
  /// The same for a role's best. A damaged model only gets a warning.
  std::optional<Finalist> best_finalist(const Roles::Entry& role, bool in_int8);
  Json earlier_test_metrics(Finalist finalist);
  Json beside_earlier(const Finalist& finalist);
  RoleBest judged(IndividualId id, const Roles::Entry& role,
                  const std::optional<Finalist>& finalist);
  std::string run_foreign_test(IndividualId id, const Finalist& finalist);
  std::optional<RoleBest> best_of(const Roles::Entry& role, std::vector<Finalist>& finalists);
  Json cascade(const std::vector<Finalist>& finalists);
  std::string report_trained(IndividualId id, const Roles::Entry& role, const Aims& aims,
                             bool in_int8);

  StudyReader& reader_;
  Roles roles_;
  std::unique_ptr<Reporter> reporter_;
  std::map<IndividualId, Finalist> int8_finalists_;  // A calibration takes seconds.
};

/// Whether a role's networks were judged in int8.
inline bool searches_int8(const Roles::Entry& role) { return role.settings.value("int8", false); }

/// How an individual does on cases that the search never saw. Null unless its problem can tell, or
/// the study has had it tested.
Json test_metrics_of(StudyReader& reader, const Problem& problem, IndividualId id,
                     const Genome& genome);

/// Sentences on where something simpler is as good as an individual. Empty if nothing is.
std::string shortfall_of(StudyReader& reader, const Problem& problem, const Json& metrics,
                         const Json& test);
/// For what `Reporter::cascade` gives.
std::string describe_cascade(const Json& cascade);

}  // namespace brood::producer
