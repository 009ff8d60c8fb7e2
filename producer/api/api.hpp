// The producer's REST API, as docs/openapi/producer.yaml describes it.
#pragma once

#include <future>

#include "common/http/routes.hpp"
#include "producer/api/open_pages.hpp"
#include "producer/store/reader.hpp"
#include "producer/study/cluster.hpp"
#include "producer/study/study.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {

/// What only a running study has.
struct Live {
  Study& study;
  const Cluster& cluster;
  OpenPages& open_pages;
  std::string join_command;  // Never holds the token.
};

/// Its handlers block, and one thread at a time may call them. Without `live`, it is read-only.
class Api {
 public:
  /// Replaces a trial's outcome in a study by hand that is not running.
  using Correct = std::function<void(IndividualId, const Outcome&)>;

  /// With `correct`, it has the trials of a study by hand even without `live`.
  Api(StudyFolder folder, std::optional<Live> live, Correct correct = {});

  struct Operation {
    std::string_view method;
    std::string_view path;
    http::Response (Api::*answer)(const http::Request&);
    bool needs_live = false;  // While the study runs, only its own producer has the answer.
  };
  static std::vector<Operation> operations();

 private:
  http::Response get_study(const http::Request& request);
  http::Response get_report(const http::Request& request);
  http::Response get_failures(const http::Request&);
  http::Response patch_study(const http::Request& request);
  http::Response get_schema(const http::Request&);
  http::Response get_progress(const http::Request& request);
  http::Response get_parameters(const http::Request& request);
  http::Response get_cluster(const http::Request&);
  http::Response list_populations(const http::Request&);
  http::Response add_population(const http::Request& request);
  http::Response get_population(const http::Request& request);
  http::Response patch_population(const http::Request& request);
  http::Response delete_population(const http::Request& request);
  http::Response get_individuals(const http::Request& request);
  http::Response get_individuals_csv(const http::Request& request);
  http::Response get_individual(const http::Request& request);
  http::Response list_files(const http::Request& request);
  http::Response get_model(const http::Request& request);
  http::Response get_review(const http::Request& request);
  http::Response get_suspect_labels(const http::Request& request);
  http::Response get_view(const http::Request& request);
  http::Response get_example(const http::Request& request);

  http::Response get_recommendation(const http::Request&);
  http::Response list_trials(const http::Request& request);
  http::Response ask_trial(const http::Request& request);
  http::Response tell_trial(const http::Request& request);
  http::Response strike_trial(const http::Request& request);

  Live& running();
  bool is_by_hand() const { return live_ ? live_->study.is_by_hand() : correct_ != nullptr; }
  /// Throws 409 unless a person runs its trials.
  void require_by_hand() const;
  /// Gives the trial as it then stands.
  http::Response settle_trial(IndividualId id, const Outcome& outcome, bool corrects);
  /// Of a study that is not live. Null if it is still being scored, unless `waits`.
  Json stored_report(bool waits);
  /// Throws 409 unless it can still be changed.
  Study& open_study();
  /// Empty if there is only one.
  Json describe_roles();
  Json populations();
  /// With its history. Throws 404 if there is none of that id.
  Json population(PopulationId id);
  const Reviewer& reviewer(std::string_view role);

  StudyReader reader_;
  Definition definition_;
  Roles roles_;
  std::map<std::string, std::unique_ptr<Reviewer>> reviewers_;
  std::map<IndividualId, std::unique_ptr<LabelCheck>> label_checks_;
  std::shared_future<Json> report_;
  std::string reported_tally_;  // How far the study had come when `report_` was begun.
  std::optional<Live> live_;
  Correct correct_;
};

}  // namespace brood::producer
