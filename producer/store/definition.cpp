#include "producer/store/definition.hpp"

namespace brood::producer {

Choice Choice::from(Json json, std::string_view what) {
  if (json.is_string()) return {.name = json};
  if (!json.contains("name") || !json["name"].is_string())
    throw Misuse("{} must be an object with a \"name\"", what);
  std::string name = json["name"];
  json.erase("name");
  return {.name = std::move(name), .settings = std::move(json)};
}

Json Choice::to_json() const {
  Json json = settings;
  json["name"] = name;
  return json;
}

void Choice::add_defaults(const Declaration& declaration) {
  for (const Setting& setting : declaration) settings.emplace(setting.name, setting.fallback);
}

Definition Definition::from(const Json& json) {
  Definition definition{.problem = Choice::from(json.at("problem"), "problem"),
                        .algorithm = Choice::from(json.at("algorithm"), "algorithm"),
                        .seed = json.at("seed"),
                        .first_format = json.value("first_format", 4),
                        .training_hash = json.at("training_hash"),
                        .test_hash = json.at("test_hash"),
                        .earlier_test_hash = json.value("earlier_test_hash", ""),
                        .earlier_model_hash = json.value("earlier_model_hash", ""),
                        .unlabelled_digest = json.value("unlabelled_digest", ""),
                        .fingerprint_hash = json.value("fingerprint_hash", ""),
                        .training_shards = json.value("training_shards", Json::array()),
                        .test_shards = json.value("test_shards", Json::array()),
                        .data_summary = json.at("data_summary")};
  definition.problem.add_defaults(definition.problem_kind().settings);
  return definition;
}

Json Definition::to_json() const {
  return {{"problem", problem.to_json()},
          {"algorithm", algorithm.to_json()},
          {"seed", seed},
          {"first_format", first_format},
          {"training_hash", training_hash},
          {"test_hash", test_hash},
          {"earlier_test_hash", earlier_test_hash},
          {"earlier_model_hash", earlier_model_hash},
          {"unlabelled_digest", unlabelled_digest},
          {"fingerprint_hash", fingerprint_hash},
          {"training_shards", training_shards},
          {"test_shards", test_shards},
          {"data_summary", data_summary}};
}

const ProblemKind& Definition::problem_kind() const {
  return find_kind(problem_kinds(), problem.name, "problem");
}

std::vector<std::string> Definition::training_blobs() const {
  std::vector<std::string> blobs = training_shards;
  if (!training_hash.empty()) blobs.insert(blobs.begin(), training_hash);
  return blobs;
}

}  // namespace brood::producer
