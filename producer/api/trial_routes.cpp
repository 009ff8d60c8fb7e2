// Trials that a person runs, and what a tunable problem's trials recommend.
#include "producer/api/api.hpp"
#include "producer/api/messages.hpp"
#include "producer/report/tuning.hpp"
#include "producer/store/queries.hpp"

namespace brood::producer {
namespace {

constexpr int told_trials_listed = 50;

Json json_of(const Study::Trial& trial) {
  return {{"id", trial.id}, {"parameters", trial.parameters}};
}

Json told_trial(StudyReader& reader, IndividualId id) {
  const Outcome outcome = reader.outcome(id).value_or(Outcome{});
  Json trial = json_of({id, reader.genome(id).value_or(Genome())});
  const char* const state = outcome.fitness ? "succeeded" : "failed";
  trial.update({{"state", outcome.is_struck ? "struck" : state}, {"metrics", outcome.metrics}});
  return trial;
}

}  // namespace

http::Response Api::get_recommendation(const http::Request&) {
  const Problem& problem = *roles_.main().problem;
  const auto* tunable = problem.as<TunableProblem>();
  return answer({{"recommended", recommendation_of(reader_, problem)},
                 {"objectives", tunable != nullptr ? Json(tunable->objectives()) : Json::array()},
                 {"front", pareto_front_of(reader_, problem)}});
}

http::Response Api::list_trials(const http::Request&) {
  const Study& study = study_by_hand();
  Json trials{{"open", Json::array()},
              {"told", Json::array()},
              {"metrics", roles_.main().problem->as<TunableProblem>()->needed_metrics()}};
  for (const Study::Trial& trial : study.open_trials()) trials["open"].push_back(json_of(trial));
  for (const IndividualId id : select_ids(reader_, {}, 0, told_trials_listed))
    trials["told"].push_back(told_trial(reader_, id));
  return answer(trials);
}

http::Response Api::ask_trial(const http::Request& request) {
  const Json body = request.body.empty() ? Json::object() : object_in(request);
  return answer(json_of(study_by_hand().ask_trial(body.value("parameters", Json()))), 201);
}

/// `POST` tells a trial that is open, and `PUT` also corrects one.
http::Response Api::tell_trial(const http::Request& request) {
  Study& study = study_by_hand();
  const Json body = object_in(request);
  const bool has_failed = body.value("failed", Json()) == true;
  if (has_failed == body.contains("result"))
    throw Misuse(R"(the body must be {{"result": …}} or {{"failed": true}})");
  study.tell_trial(id_in(request),
                   has_failed
                       ? Outcome::failure("it failed")
                       : study.problem().as<TunableProblem>()->outcome_of_entry(body["result"]),
                   request.method == "PUT");
  return answer(told_trial(reader_, id_in(request)));
}

http::Response Api::strike_trial(const http::Request& request) {
  study_by_hand().tell_trial(id_in(request), Outcome::struck(), true);
  return answer(told_trial(reader_, id_in(request)));
}

Study& Api::study_by_hand() {
  Study& study = open_study();
  if (!study.is_by_hand())
    throw http::StatusError(409, "workers run this study's trials; resume it with --by-hand");
  return study;
}

}  // namespace brood::producer
