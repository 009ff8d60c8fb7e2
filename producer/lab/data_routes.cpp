// What a lab answers to the form for a new study: its data, audits, and what fits.
#include "producer/api/messages.hpp"
#include "producer/lab/lab_api.hpp"

namespace brood::producer {

http::Response LabApi::list_data(const http::Request& request) {
  return answer(data_.list(std::string(request.parameter("data").value_or("")),
                           count_parameter(request, "offset")));
}

http::Response LabApi::delete_upload(const http::Request& request) {
  data_.remove_upload(request.last_argument());
  return {.status = 204};
}

http::Response LabApi::audit(const http::Request& request) {
  const Json body = object_in(request);
  require_only(body, {"data", "problem"});
  Json audit = inspect("audit", body);
  audit["text"] = data_.without_server_paths(audit.at("text"));
  return answer(audit);
}

http::Response LabApi::list_fitting_problems(const http::Request& request) {
  const Json body = object_in(request);
  require_only(body, {"data"});
  return answer(inspect("fitting", body));
}

/// In a process of its own, as bad data must not harm the server.
Json LabApi::inspect(const std::string& question, const Json& body) const {
  const auto [path, boundary] = data_.find(text_in(body, "data"));
  const Json order{{"question", question},
                   {"data", path},
                   {"readable", boundary},
                   {"problem", body.value("problem", Json())}};
  Json found = Json::parse(output_of({this_program(), "audit", to_text(order)}));
  if (found.contains("failure")) throw Misuse("{}", found["failure"].get<std::string>());
  return found;
}

}  // namespace brood::producer
