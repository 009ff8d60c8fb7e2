#include "producer/lab/study_entry.hpp"

#include "common/bundle.hpp"

namespace brood::producer {
namespace {

constexpr BundleKind entry_kind{.name = "orders", .format = 1};

}  // namespace

Overrides Overrides::from_json(const Json& json) {
  Overrides overrides{.paused = json.value("paused", false),
                      .stop = json.value("stop", Json::object())};
  if (json.contains("timeout_minutes"))
    overrides.timeout_minutes = json["timeout_minutes"].get<double>();
  if (json.contains("by_hand")) overrides.is_by_hand = json["by_hand"].get<bool>();
  return overrides;
}

Json Overrides::to_json() const {
  Json json{{"paused", paused}, {"stop", stop}};
  if (timeout_minutes) json["timeout_minutes"] = *timeout_minutes;
  if (is_by_hand) json["by_hand"] = *is_by_hand;
  return json;
}

StudyEntry StudyEntry::read(const fs::path& file) try {
  const std::string text = read_file(file);
  std::string_view bytes = text;
  const Json json = entry_kind.open(bytes);
  return {.shall_run = json.at("shall_run"),
          .failure = json.at("failure"),
          .arguments = json.at("arguments"),
          .readable = json.at("readable"),
          .overrides = Overrides::from_json(json.at("settings"))};
} catch (const std::exception& error) {
  throw Error("{}: {}", file.string(), error.what());
}

void StudyEntry::write(const fs::path& file) const {
  write_file(file, entry_kind.start({{"shall_run", shall_run},
                                     {"failure", failure},
                                     {"arguments", arguments},
                                     {"readable", readable},
                                     {"settings", overrides.to_json()}}));
}

}  // namespace brood::producer
