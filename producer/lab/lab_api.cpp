#include "producer/lab/lab_api.hpp"

#include <boost/algorithm/string.hpp>

#include "producer/api/messages.hpp"
#include "producer/api/state_names.hpp"
#include "producer/lab/offers.hpp"
#include "producer/lab/prediction.hpp"
#include "producer/lab/proposals.hpp"
#include "producer/lab/study_zip.hpp"
#include "producer/open/open.hpp"
#include "producer/study/phase.hpp"

namespace brood::producer {
namespace {

constexpr std::size_t most_readers = 8;

std::string name_in(const http::Request& request) {
  return http::parse_form(
             "name=" +
             boost::replace_all_copy(boost::replace_all_copy(request.arguments.front(), "+", "%2B"),
                                     "&", "%26"))
      .at(0)
      .second;
}

StudyState wanted_state(const Json& word) {
  constexpr std::array states{StudyState::running, StudyState::paused, StudyState::ended};
  std::vector<std::string> names;
  names.reserve(states.size());
  for (const StudyState state : states) names.emplace_back(listed_name(state));
  const std::string name = checked(Setting::choice("state", names, ""), word);
  return states.at(std::ranges::find(names, name) - names.begin());
}

Json listed_json(const ListedStudy& study, const DataPlaces& places) {
  Json json{{"name", study.name},
            {"state", listed_name(study.state)},
            {"stop", study.stop.to_json()},
            {"seconds_left", nullptr}};
  if (!study.failure.empty()) json["failure"] = places.without_server_paths(study.failure);
  if (!study.waits_as.empty()) json["waits_as"] = study.waits_as;
  if (study.runs_elsewhere) json["runs_elsewhere"] = true;
  if (!study.summary) return json;
  const auto& [problem, algorithm, data, tally] = *study.summary;
  const bool is_over = study.state == StudyState::ended || study.state == StudyState::failed;
  if (const auto left = seconds_left(tally); left && !is_over) json["seconds_left"] = *left;
  json.update({{"problem", problem},
               {"algorithm", algorithm},
               {"data", data},
               {"evaluations", tally.evaluations},
               {"seconds", tally.seconds},
               {"best", tally.best ? Json{{"id", tally.best->id}, {"fitness", tally.best->fitness}}
                                   : Json()}});
  return json;
}

/// By `brood tell`, as a study is opened by a process of its own.
void correct_stored_trial(const StudyFolder& folder, IndividualId id, const Outcome& outcome) {
  std::string entry = outcome.metrics.empty() ? "--failed" : to_text(outcome.metrics);
  if (outcome.is_struck) entry = "--strike";
  output_of({this_program(), "tell", folder.path, std::to_string(id), entry, "--correct"});
}

}  // namespace

LabApi::LabApi(const LabFolder& folder, Lab& lab, const DataPlaces& data, Routers router,
               std::string main_study)
    : folder_(folder),
      lab_(lab),
      data_(data),
      router_(std::move(router)),
      main_study_(std::move(main_study)) {}

void LabApi::serve(Dashboard& dashboard, const std::stop_token& stop) {
  stop_ = stop;
  SideThread quick(6);
  SideThread slow(4);       // For what reads all of some data.
  SideThread pictures(16);  // They wait for a worker.
  const auto on = [&](SideThread& threads, auto handler) {
    return dashboard.on(threads, plainly(std::bind_front(handler, this)));
  };
  const auto list_kinds = [](const http::Request&) { return answer(describe_kinds()); };
  const auto list_algorithms = [](const http::Request& request) {
    const Json problem = object_in(request).value("problem", Json());
    return answer(describe_fitting_algorithms(Choice::from(problem, "problem")));
  };
  http::Routes routes{
      {"GET", "/v1/studies", on(quick, &LabApi::list_studies)},
      {"POST", "/v1/studies", on(quick, &LabApi::create_study)},
      {"GET", "/v1/studies/{name}", on(quick, &LabApi::get_study)},
      {"PATCH", "/v1/studies/{name}", on(quick, &LabApi::patch_study)},
      {"DELETE", "/v1/studies/{name}", on(quick, &LabApi::delete_study)},
      {"GET", "/v1/studies/{name}/folder.zip", on(slow, &LabApi::download_study)},
      {"POST", "/v1/studies/{name}/individuals/{id}/prediction", on(pictures, &LabApi::predict)},
      {"POST", "/v1/studies/{name}/proposals", on(slow, &LabApi::propose_labels)},
      {"GET", "/v1/problems", http::immediate(list_kinds)},
      {"POST", "/v1/fitting/problems", on(slow, &LabApi::list_fitting_problems)},
      {"POST", "/v1/fitting/algorithms", dashboard.on(quick, list_algorithms)},
      {"GET", "/v1/data", on(quick, &LabApi::list_data)},
      {"POST", "/v1/audits", on(slow, &LabApi::audit)},
      {.method = "POST",
       .path = "/v1/uploads",
       .upload =
           [this](const http::Request& request) {
             return data_.receive(std::string(request.parameter("file").value_or("")));
           }},
      {"DELETE", "/v1/uploads/{name}", on(slow, &LabApi::delete_upload)},
      {.method = "GET",
       .path = "/healthz",
       .handle = on(quick, &LabApi::health),
       .needs_token = false}};
  for (const Api::Operation& operation : Api::operations()) {
    paths_.push_back(
        boost::replace_first_copy(std::string(operation.path), "/v1", "/v1/studies/{name}"));
    routes.push_back({operation.method, paths_.back(),
                      dashboard.on(quick, plainly([this, operation](http::Request request) {
                                     request.path.erase(
                                         3,
                                         request.path.find('/', std::strlen("/v1/studies/")) - 3);
                                     return answer_for(name_in(request), operation, request);
                                   }))});
    if (main_study_.empty()) continue;
    routes.push_back({operation.method, operation.path,
                      dashboard.on(quick, plainly([this, operation](const http::Request& request) {
                                     if (const ListedStudy study = lab_.describe(main_study_);
                                         study.state == StudyState::failed)
                                       throw http::StatusError(503, "the producer has failed: {}",
                                                               study.failure);
                                     return answer_for(main_study_, operation, request);
                                   }))});
  }
  dashboard.run(std::move(routes), stop);
}

Dashboard::Answer LabApi::plainly(Dashboard::Answer handler) const {
  return [this, handler = std::move(handler)](const http::Request& request) {
    try {
      return handler(request);
    } catch (const SettingError&) {
      throw;
    } catch (const std::exception& error) {
      return http::problem(http::current_problem().status,
                           data_.without_server_paths(error.what()));
    }
  };
}

http::Response LabApi::health(const http::Request&) {
  try {
    const auto state = main_study_.empty() ? StudyState::running : lab_.describe(main_study_).state;
    if (state == StudyState::loading || state == StudyState::failed)
      return http::problem(503, "its study is loading or has failed; the dashboard says which");
  } catch (const http::StatusError&) {  // NOLINT(bugprone-empty-catch): it was deleted.
  }
  return {.content_type = "text/plain", .body = "ok\n"};
}

http::Response LabApi::list_studies(const http::Request&) {
  Json all = Json::array();
  for (const ListedStudy& study : lab_.list()) all.push_back(listed_json(study, data_));
  return answer(all);
}

http::Response LabApi::get_study(const http::Request& request) {
  return answer(listed_json(lab_.describe(name_in(request)), data_));
}

http::Response LabApi::create_study(const http::Request& request) {
  const Json body = object_in(request);
  require_only(body, {"name", "study"});
  const std::string name = text_in(body, "name");
  check_study_name(name);
  Json study = checked(Setting::object("study", ""), body.value("study", Json()));
  std::vector<std::string> readable;
  for (const std::string key : {"data", "unlabelled", "trials"}) {
    if (study.value(key, Json()).is_null()) continue;
    const auto [path, boundary] = data_.find(text_in(study, key));
    study[key] = path;
    readable.push_back(boundary);
  }
  if (!study.value("from", Json()).is_null())
    study["from"] = readable.emplace_back(lab_.folder_of(text_in(study, "from")).path);
  const StudyRequest asked = StudyRequest::from_json(study, {});
  // This comes first, as only its refusal names the field.
  if (const auto& problem = asked.problem)
    resolve(find_kind(problem_kinds(), problem->name, "problem").settings, problem->settings);
  check_new_study(asked);
  lab_.create(name, study, std::move(readable));
  http::Response response = answer(listed_json(lab_.describe(name), data_), 201);
  response.headers.emplace_back("Location", "studies/" + name);
  return response;
}

http::Response LabApi::patch_study(const http::Request& request) {
  const std::string name = name_in(request);
  const Json body = object_in(request);
  require_only(body, {"state", "stop"});
  StudyState wanted =
      lab_.describe(name).state == StudyState::paused ? StudyState::paused : StudyState::running;
  if (body.contains("state")) wanted = wanted_state(body["state"]);
  const bool paused = wanted == StudyState::paused;
  const Json stop = body.value("stop", Json::object());
  StopConditions().update(stop);
  http::Request own = request;
  own.body = to_text({{"paused", paused}, {"stop", stop}});
  if (wanted == StudyState::ended) {
    lab_.stop(name);
  } else if (const auto response = ask_producer(name, "/v1/study", own); !response) {
    lab_.resume(name, paused, stop);
  } else if (response->status != 200) {
    return *response;
  }
  return answer(listed_json(lab_.describe(name), data_));
}

http::Response LabApi::delete_study(const http::Request& request) {
  lab_.remove(name_in(request));
  const std::scoped_lock lock(mutex_);
  readers_.clear();
  return {.status = 204};
}

http::Response LabApi::download_study(const http::Request& request) {
  std::string name = name_in(request);
  auto pieces = stream_study(lab_.folder_of(name), folder_.scratch());
  std::ranges::replace_if(
      name, !(boost::is_alnum(std::locale::classic()) || boost::is_any_of(".-")), '_');
  return {.content_type = "application/zip",
          .headers = attachment(name + ".zip"),
          .stream = std::move(pieces)};
}

http::Response LabApi::predict(const http::Request& request) {
  return http::json_response(predict_on_worker(lab_.folder_of(name_in(request)), id_in(request),
                                               request.body, router_, stop_));
}

http::Response LabApi::propose_labels(const http::Request& request) {
  const Json body = object_in(request);
  require_only(body, {"data", "count", "format"});
  auto pieces = stream_proposals(lab_.folder_of(name_in(request)),
                                 data_.find(text_in(body, "data")), body, folder_.scratch());
  return {.content_type = "application/zip",
          .headers = attachment("to-check.zip"),
          .stream = std::move(pieces)};
}

http::Response LabApi::answer_for(const std::string& name, const Api::Operation& operation,
                                  const http::Request& request) {
  if (operation.needs_live) {
    if (auto response = ask_producer(name, request.path, request)) return std::move(*response);
  }
  const ListedStudy study = lab_.describe(name);
  if (study.state == StudyState::loading && (!study.summary || operation.needs_live))
    throw http::StatusError(503, "the study is loading");
  if (!study.summary) {
    throw http::StatusError(
        503, "{}", study.failure.empty() ? "the study was stopped before it began" : study.failure);
  }
  const std::shared_ptr<Reader> reader = reader_of(name, study);
  const std::scoped_lock lock(reader->mutex);
  if (!reader->api) {
    const StudyFolder folder = lab_.folder_of(name);
    reader->api.emplace(
        folder, std::nullopt,
        study.is_by_hand ? std::bind_front(correct_stored_trial, folder) : Api::Correct());
  }
  return ((*reader->api).*operation.answer)(request);
}

std::optional<http::Response> LabApi::ask_producer(const std::string& name, const std::string& path,
                                                   const http::Request& request) try {
  const std::string url = lab_.url_of(name);
  if (url.empty()) return std::nullopt;
  auto [status, body] =
      http::Client(http::Endpoint::parse(url, router_.endpoints.front().token))
          .exchange({.method = request.method == "HEAD" ? std::string_view("GET") : request.method,
                     .path = path,
                     .body = request.body,
                     .stop = stop_,
                     .headers = {
                         {"X-Forwarded-Host", std::string(request.header("host").value_or(""))}}});
  if (request.method == "PATCH" && path == "/v1/study" && status == 200) {
    const Json study = Json::parse(body);
    lab_.note_changes(name,
                      study.at("state").get<std::string>() == coarse_name(StudyState::paused, true),
                      study.at("stop"));
  }
  http::Response response = http::json_response(std::move(body), status);
  if (status >= 400) response.content_type = "application/problem+json";
  return response;
} catch (const http::NetworkError&) {
  return std::nullopt;  // It has just ended.
}

/// The folder of a study that does not run may be swapped for another, so its reader is replaced
/// whenever its line of the list changes.
std::shared_ptr<LabApi::Reader> LabApi::reader_of(const std::string& name,
                                                  const ListedStudy& study) {
  const std::string version =
      study.state == StudyState::running || study.state == StudyState::waiting
          ? ""
          : to_text(listed_json(study, data_));
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(readers_, name, &Reader::name);
  auto reader = found != readers_.end() && (*found)->version == version
                    ? *found
                    : std::make_shared<Reader>(name, version);
  if (found != readers_.end()) readers_.erase(found);
  readers_.push_front(reader);
  if (readers_.size() > most_readers) readers_.pop_back();
  return reader;
}

}  // namespace brood::producer
