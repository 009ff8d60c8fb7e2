// Trials that a person runs, and what a tunable problem's trials recommend.
#include "producer/api/api.hpp"
#include "producer/api/messages.hpp"
#include "producer/report/tuning.hpp"
#include "producer/store/queries.hpp"

namespace brood::producer {
namespace {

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

http::Response Api::list_trials(const http::Request& request) {
  require_by_hand();
  const std::int64_t offset = count_parameter(request, "offset");
  const auto limit = std::llround(number_parameter(request, "limit", 1, 1000).value_or(200));
  Json trials{{"open", Json::array()},
              {"told", Json::array()},
              {"offset", offset},
              {"limit", limit},
              {"total", count_selected(reader_, {})},
              {"metrics", roles_.main().problem->as<TunableProblem>()->needed_metrics()}};
  for (const Batch& batch : reader_.open_batches())
    trials["open"].push_back(json_of({batch.first_id, batch.candidates.front().genome.tree()}));
  for (const IndividualId id : select_ids(reader_, {}, offset, limit))
    trials["told"].push_back(told_trial(reader_, id));
  return answer(trials);
}

http::Response Api::ask_trial(const http::Request& request) {
  require_by_hand();
  const Json body = request.body.empty() ? Json::object() : object_in(request);
  return answer(json_of(open_study().ask_trial(body.value("parameters", Json()))), 201);
}

/// `POST` tells a trial that is open, and `PUT` also corrects one.
http::Response Api::tell_trial(const http::Request& request) {
  require_by_hand();
  const Json body = object_in(request);
  const bool has_failed = body.value("failed", Json()) == true;
  if (has_failed == body.contains("result"))
    throw Misuse(R"(the body must be {{"result": …}} or {{"failed": true}})");
  const auto* problem = roles_.main().problem->as<TunableProblem>();
  return settle_trial(
      id_in(request),
      has_failed ? Outcome::failure("it failed") : problem->outcome_of_entry(body["result"]),
      request.method == "PUT");
}

http::Response Api::strike_trial(const http::Request& request) {
  require_by_hand();
  return settle_trial(id_in(request), Outcome::struck(), true);
}

http::Response Api::settle_trial(IndividualId id, const Outcome& outcome, bool corrects) {
  if (live_) {
    live_->study.tell_trial(id, outcome, corrects);
  } else if (id < 1 || id > reader_.tally().last_id) {
    throw Misuse("there is no trial {}", id);
  } else if (!corrects && reader_.outcome(id)) {
    throw Misuse("trial {} has a result already, which only a correction replaces", id);
  } else {
    correct_(id, outcome);
  }
  return answer(told_trial(reader_, id));
}

void Api::require_by_hand() const {
  if (!is_by_hand()) throw http::StatusError(409, "this study is not being run by hand");
}

}  // namespace brood::producer
