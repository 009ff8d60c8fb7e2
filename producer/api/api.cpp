#include "producer/api/api.hpp"

#include <boost/algorithm/string.hpp>

#include "common/shell_word.hpp"
#include "common/version.hpp"
#include "producer/api/display.hpp"
#include "producer/api/failures.hpp"
#include "producer/api/individuals.hpp"
#include "producer/api/messages.hpp"
#include "producer/api/state_names.hpp"
#include "producer/report/terminal.hpp"
#include "producer/study/phase.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"

namespace brood::producer {
namespace {

/// Fills in the HOST of an address. A container cannot know by which name others reach its machine.
std::string with_host_of(const http::Request& request, const std::string& command) {
  std::string host(
      request.header("x-forwarded-host").value_or(request.header("host").value_or("")));
  host = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
  if (host.empty() || !boost::all(host, boost::is_alnum() || boost::is_any_of("-_.:[]")))
    return command;
  return boost::replace_all_copy(command, "//HOST:", "//" + host + ":");
}

}  // namespace

Api::Api(StudyFolder folder, std::optional<Live> live, Correct correct)
    : reader_(std::move(folder)),
      definition_(reader_.definition()),
      roles_(definition_.make_roles()),
      live_(std::move(live)),
      correct_(std::move(correct)) {}

std::vector<Api::Operation> Api::operations() {
  constexpr bool live = true;
  return {{"GET", "/v1/study", &Api::get_study, live},
          {"PATCH", "/v1/study", &Api::patch_study, live},
          {"GET", "/v1/report", &Api::get_report, live},
          {"GET", "/v1/failures", &Api::get_failures},
          {"GET", "/v1/schema", &Api::get_schema},
          {"GET", "/v1/progress", &Api::get_progress},
          {"GET", "/v1/parameters", &Api::get_parameters},
          {"GET", "/v1/recommendation", &Api::get_recommendation},
          {"GET", "/v1/trials", &Api::list_trials},
          {"POST", "/v1/trials", &Api::ask_trial, live},
          {"POST", "/v1/trials/{id}", &Api::tell_trial, live},
          {"PUT", "/v1/trials/{id}", &Api::tell_trial, live},
          {"DELETE", "/v1/trials/{id}", &Api::strike_trial, live},
          {"GET", "/v1/cluster", &Api::get_cluster, live},
          {"GET", "/v1/populations", &Api::list_populations},
          {"POST", "/v1/populations", &Api::add_population, live},
          {"GET", "/v1/populations/{id}", &Api::get_population},
          {"PATCH", "/v1/populations/{id}", &Api::patch_population, live},
          {"DELETE", "/v1/populations/{id}", &Api::delete_population, live},
          {"GET", "/v1/individuals", &Api::get_individuals},
          {"GET", "/v1/individuals.csv", &Api::get_individuals_csv},
          {"GET", "/v1/individuals/{id}", &Api::get_individual},
          {"GET", "/v1/individuals/{id}/files", &Api::list_files},
          {"GET", "/v1/individuals/{id}/model", &Api::get_model},
          {"GET", "/v1/individuals/{id}/review", &Api::get_review},
          {"GET", "/v1/individuals/{id}/suspect-labels", &Api::get_suspect_labels},
          {"GET", "/v1/individuals/{id}/view", &Api::get_view},
          {"GET", "/v1/examples/{index}", &Api::get_example}};
}

http::Response Api::get_study(const http::Request& request) {
  if (live_ && request.parameter("page")) live_->open_pages.note_one();
  Study::Status status =
      live_ ? live_->study.saved_status() : Study::Status{.tally = reader_.tally()};
  // A study by hand that has ended stays open for corrections.
  if (is_by_hand() && status.finished) status.is_closed = true;
  const Tally& tally = status.tally;
  Json display = describe_display(*roles_.main().problem, definition_);
  if (is_by_hand()) display["pages"].push_back("trials");
  const Phase phase = live_ ? Phase::of(status, live_->cluster.load())
                            : Phase{StudyState::ended, met_condition(tally)};
  const auto left = live_ && !status.is_closed ? seconds_left(tally) : std::nullopt;
  return answer({{"name", fs::weakly_canonical(reader_.folder().path).filename().string()},
                 {"version", version},
                 {"state", coarse_name(phase.state, live_.has_value())},
                 {"phase", phase_name(phase.state, live_.has_value())},
                 {"reason", phase.reason.empty() ? Json() : Json(phase.reason)},
                 {"runs_elsewhere", !live_ && reader_.folder().is_in_use()},
                 {"problem", definition_.problem.to_json()},
                 {"algorithm", algorithm_of(definition_).to_json()},
                 {"seed", definition_.seed},
                 {"data", definition_.data_summary.value("name", Json())},
                 {"notes", definition_.data_summary.at("notes")},
                 {"axes", tradeoff_names_of(*roles_.main().problem)},
                 {"display", display},
                 {"roles", describe_roles()},
                 {"evaluations", tally.evaluations},
                 {"steps", tally.steps},
                 {"failed", tally.failed},
                 {"in_flight", status.is_closed ? 0 : status.in_flight},
                 {"leaders", leaders_json(tally)},
                 {"seconds", tally.seconds},
                 {"seconds_left", left ? Json(*left) : Json()},
                 {"stop", tally.stop.to_json()},
                 {"best", tally.best}});
}

http::Response Api::patch_study(const http::Request& request) {
  Study& study = open_study();
  const Json body = object_in(request);
  for (const auto& [key, value] : body.items()) {
    if (key != "stop" && key != "paused")
      throw SettingError(key, "cannot be changed; stop and paused can");
    if (key == "paused" && !value.is_boolean()) throw SettingError(key, "must be true or false");
  }
  if (body.contains("stop")) study.change_stop(body["stop"]);
  if (body.contains("paused")) study.set_paused(body["paused"]);
  return get_study(request);
}

http::Response Api::get_report(const http::Request& request) {
  Json report = live_ ? live_->open_pages.take_report() : stored_report(!request.parameter("page"));
  if (report.is_null()) report = {{"text", nullptr}, {"tested", Json::array()}};
  report["show_command"] = "brood show " + shell_word(fs::absolute(reader_.folder().path));
  return answer(report);
}

Json Api::stored_report(bool waits) {
  const auto is_ready = [&](Seconds wait) {
    return report_.wait_for(wait) == std::future_status::ready;
  };
  const std::string tally = to_text(reader_.tally().to_json());
  if (!report_.valid() || (tally != reported_tally_ && is_ready(Seconds(0)))) {
    reported_tally_ = tally;
    // Scoring the test split may take minutes, in which the other routes must answer.
    report_ = std::async(std::launch::async, [folder = reader_.folder()] {
      StudyReader reader(folder);
      Results results(reader);
      return report_for_pages(results, results.summary());
    });
  }
  return waits || is_ready(Seconds(0.2)) ? report_.get() : Json();
}

http::Response Api::get_failures(const http::Request&) { return answer(group_failures(reader_)); }

http::Response Api::get_schema(const http::Request&) {
  return answer(
      {{"problem", schema_of(definition_.problem_kind().settings)},
       {"algorithm", schema_of(algorithm_kind_of(definition_).settings)},
       {"population", schema_of(algorithm_kind_of(definition_).population_settings(roles_))}});
}

http::Response Api::get_progress(const http::Request& request) {
  return answer(describe_progress(reader_, roles_.at(request.parameter("role").value_or("")).name));
}

http::Response Api::get_parameters(const http::Request& request) {
  return answer(
      describe_parameters(reader_, *roles_.main().problem, count_parameter(request, "offset"),
                          choice_parameter(request, "state", {"succeeded", "any"}) == "any"));
}

http::Response Api::get_cluster(const http::Request& request) {
  Json cluster = running().cluster.describe();
  cluster["join_command"] = with_host_of(request, running().join_command);
  return answer(cluster);
}

http::Response Api::get_individuals(const http::Request& request) {
  return answer(
      list_individuals(reader_, roles_, selection_in(request), count_parameter(request, "offset"),
                       std::llround(number_parameter(request, "limit", 1, 1000).value_or(50))));
}

http::Response Api::get_individuals_csv(const http::Request& request) {
  return {.content_type = "text/csv; charset=utf-8",
          .headers = attachment("individuals.csv"),
          .stream = stream_individuals(reader_.folder(), selection_in(request))};
}

http::Response Api::get_individual(const http::Request& request) {
  const Json individual = describe_individual(reader_, roles_, id_in(request));
  if (individual.is_null())
    throw http::StatusError(404, "no individual {} has been evaluated", request.last_argument());
  return answer(individual);
}

Live& Api::running() {
  if (!live_)
    throw http::StatusError(409,
                            "this study is not running here, so it is read-only; resume it first");
  return *live_;
}

Study& Api::open_study() {
  Study& study = running().study;
  if (study.status().is_closed)
    throw http::StatusError(409, "this study has finished; resume it with a larger limit");
  return study;
}

Json Api::describe_roles() {
  Json all = Json::array();
  if (!roles_.several()) return all;
  for (const Roles::Entry& role : roles_.all()) {
    all.push_back({{"name", role.name},
                   {"axes", tradeoff_names_of(*role.problem)},
                   {"best", reader_.best(role.name)}});
  }
  return all;
}

}  // namespace brood::producer
