#include "tasks/control/evaluation.hpp"

#include "common/files.hpp"
#include "common/time.hpp"
#include "tasks/contract/coevolution/outcome_columns.hpp"
#include "tasks/contract/coevolution/teams_payload.hpp"
#include "tasks/control/control.hpp"
#include "tasks/control/double_pole/double_pole.hpp"
#include "tasks/control/prey_capture/prey_capture.hpp"

namespace brood::control {
namespace {

/// It keeps the last task's problem and generation, as the next is likely to go on from them.
class ControlEvaluation {
 public:
  explicit ControlEvaluation(ProblemKind kind) : kind_(std::move(kind)) {}

  Outcome operator()(const Json& genome, std::uint64_t, Assignment& assignment) {
    const ControlProblem& problem = problem_with(assignment.settings);
    return problem.evaluate(Team::from(genome, problem.wiring()));
  }

  Json operator()(const TeamsPayload& teams, const fs::path& blobs) {
    const Time start = Clock::now();
    const ControlProblem& problem = problem_with(teams.settings);
    const Pedigree& pedigree = teams.follow(pedigree_, blobs);
    const std::int64_t first = teams.first_ticket;
    Team::from(pedigree.team(first).to_genome(), problem.wiring());  // All have this one's shape.
    OutcomeColumns columns;
    for (int i = 0; i < teams.count; ++i) columns.add(problem.evaluate(pedigree.team(first + i)));
    Json result = columns.to_json();
    result["seconds"] = since(start).count();
    return result;
  }

 private:
  const ControlProblem& problem_with(const Json& settings) {
    if (!problem_ || settings_ != settings) {
      problem_ = kind_.make(resolve(kind_.settings, settings), nullptr);
      settings_ = settings;
    }
    return dynamic_cast<const ControlProblem&>(*problem_);
  }

  ProblemKind kind_;
  Json settings_;
  std::shared_ptr<Problem> problem_;
  std::optional<Pedigree> pedigree_;
};

}  // namespace

Evaluation evaluation(const ProblemKind& kind) {
  return {.candidate = ControlEvaluation(kind), .teams = ControlEvaluation(kind)};
}

}  // namespace brood::control

brood::Evaluation brood::poles::evaluation() { return control::evaluation(problem_kind()); }
brood::Evaluation brood::prey::evaluation() { return control::evaluation(problem_kind()); }
