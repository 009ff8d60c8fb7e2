#include "producer/open/request.hpp"

#include "common/files.hpp"
#include "tasks/contract/settings.hpp"

namespace brood::producer {
namespace {

void read_key(StudyRequest& request, const std::string& key, const Json& value,
              const fs::path& folder) {
  static const std::map<std::string, fs::path StudyRequest::*> paths{
      {"data", &StudyRequest::data},
      {"unlabelled", &StudyRequest::unlabelled},
      {"from", &StudyRequest::from},
      {"trials", &StudyRequest::trials}};
  if (key == "problem") {
    request.problem = Choice::from(value, key);
  } else if (key == "algorithm") {
    request.algorithm = Choice::from(value, key);
  } else if (key == "stop") {
    request.stop.update(value);
  } else if (key == "seed") {
    const bool is_whole = value.is_number_float() && value >= 0 && value < 0x1p53 &&
                          value == value.get<std::uint64_t>();
    if (!value.is_number_unsigned() && !is_whole)
      throw Misuse("seed must be a whole number from 0, not {:.60}", to_text(value));
    request.seed = value.get<std::uint64_t>();
  } else if (key == "timeout_minutes") {
    request.timeout_minutes = checked(Setting::real(key, 0, 0.001, 100'000, ""), value);
  } else if (key == "keep_data") {
    request.keeps_data = checked(Setting::flag(key, false, ""), value);
  } else if (key == "by_hand") {
    request.is_by_hand = checked(Setting::flag(key, false, ""), value);
  } else if (key == "accept_programs") {
    request.accepts_programs = checked(Setting::flag(key, false, ""), value);
  } else if (key == "try") {
    if (!value.is_array())
      throw Misuse(R"(try must be a list of parameters, such as [{{"gain": 0.5}}])");
    value.get_to(request.to_try);
  } else if (const auto path = paths.find(key); path != paths.end()) {
    request.*path->second =
        folder / checked(Setting::text(key, "", 1, 4096, ""), value).get<std::string>();
  } else {
    throw Misuse(
        "\"{}\" is no key of a study file; there are problem, algorithm, stop, seed, data, from, "
        "keep_data, unlabelled, trials, try, by_hand, accept_programs and timeout_minutes",
        key);
  }
}

}  // namespace

StudyRequest StudyRequest::from_json(const Json& json, const fs::path& folder) {
  StudyRequest request;
  if (!json.contains("problem") && !json.contains("from"))
    throw Misuse("a study file is a JSON object with a \"problem\"");
  for (const auto& [key, value] : json.items()) {
    if (!value.is_null() || key == "problem") read_key(request, key, value, folder);
  }
  return request;
}

StudyRequest StudyRequest::read(const fs::path& study_file) {
  const Json json = read_json(study_file);
  try {
    return from_json(json, study_file.parent_path());
  } catch (const Misuse& error) {
    throw Misuse("{}: {}", study_file.string(), error.what());
  }
}

}  // namespace brood::producer
