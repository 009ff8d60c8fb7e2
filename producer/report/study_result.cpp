#include "producer/report/study_result.hpp"

namespace brood::producer {
namespace {

Json role_json(const std::optional<RoleBest>& best) {
  if (!best) return {{"best", nullptr}};
  Json json;
  json["best"] = {{"id", best->id},
                  {"fitness", best->fitness},
                  {"genome", best->genome},
                  {"metrics", best->metrics}};
  if (!best->test.is_null()) json["test"] = best->test;
  if (!best->earlier_test.is_null()) json["earlier_test"] = best->earlier_test;
  if (!best->beside_earlier.is_null()) json["beside_earlier"] = best->beside_earlier;
  if (!best->shortfall.empty()) json["shortfall"] = best->shortfall;
  return json;
}

}  // namespace

Json leaders_json(const Tally& tally) {
  Json all = Json::array();
  for (const LearningCurve& curve : tally.leaders)
    all.emplace_back(curve)["is_rising"] = curve.is_rising();
  return all;
}

Json StudyResult::to_json() const {
  Json json{{"evaluations", tally.evaluations},
            {"failed", tally.failed},
            {"seconds", tally.seconds},
            {"reached_target", tally.reached_target()},
            {"out", folder.string()}};
  if (tally.steps) json["steps"] = *tally.steps;
  if (caveat) json["note"] = *caveat;
  if (is_noisy) json["recommended"] = recommended;
  if (front) json["front"] = *front;
  if (!tally.leaders.empty()) json["leaders"] = leaders_json(tally);
  if (tally.is_exhausted) json["exhausted"] = true;
  json.update(role_json(roles.front().second));
  if (roles.size() == 1) return json;
  for (const auto& [name, best] : roles) json["roles"][name] = role_json(best);
  json["cascade"] = cascade;
  return json;
}

}  // namespace brood::producer
