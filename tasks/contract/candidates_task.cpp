#include "tasks/contract/candidates_task.hpp"

#include "common/errors.hpp"
#include "common/wire.hpp"

namespace brood {
namespace {

/// The genome stays text: it may be most of the outcome, and is seldom looked into.
Outcome read_outcome(const raw_json::Object& given) {
  Json json = Json::object();
  for (const auto& [key, value] : given.members()) {
    if (key != "genome") json[key] = parse_json(value, "the result");
  }
  Outcome outcome = Outcome::from(json);
  if (const auto genome = given.find("genome"); genome && *genome != "null")
    outcome.genome_text = *genome;
  return outcome;
}

}  // namespace

CandidatesPayload CandidatesPayload::read(const raw_json::Object& in) {
  const auto parsed = [&](std::string_view key, std::string_view otherwise) {
    return Json::parse(in.find(key).value_or(otherwise));
  };
  CandidatesPayload payload{.settings = Json::parse(in.at("settings")),
                            .data = parsed("data", R"("")"),
                            .keep = KeepRule::from(parsed("keep", "{}")),
                            .latency_ms = in.number("latency_ms", 0, HUGE_VAL),
                            .is_trained = in.flag("trained"),
                            .teaches = in.flag("teaches")};
  if (const Json start = parsed("start", "null"); !start.is_null())
    payload.start = start.get<std::string>();
  for (const raw_json::Object& entry : raw_json::objects(in.at("candidates"), wire::max_batch))
    payload.candidates.push_back({Json::parse(entry.at("seed")), entry.at("genome")});
  return payload;
}

std::string CandidatesPayload::text() const {
  std::string text = fmt::format(R"({{"settings":{},"data":"{}","keep":{},)", to_text(settings),
                                 data, to_text(keep.to_json()));
  if (latency_ms) text += fmt::format(R"("latency_ms":{},)", *latency_ms);
  if (start) text += fmt::format(R"("start":"{}",)", *start);
  if (is_trained) text += R"("trained":true,)";
  if (teaches) text += R"("teaches":true,)";
  text += R"("candidates":)";
  text += raw_json::array_of(candidates, [](std::string& out, const Entry& entry) {
    out += fmt::format(R"({{"seed":{},"genome":{}}})", entry.seed, entry.genome_text);
  });
  return text + '}';
}

CandidatesResult CandidatesResult::read(std::string_view text) {
  const raw_json::Object in(text);
  CandidatesResult result{.seconds = in.number("seconds", -HUGE_VAL, HUGE_VAL)};
  for (const raw_json::Object& outcome : raw_json::objects(in.at("outcomes"), wire::max_batch))
    result.outcomes.push_back(read_outcome(outcome));
  return result;
}

std::string CandidatesResult::text() const {
  const std::string list =
      raw_json::array_of(outcomes, [](std::string& out, const Outcome& outcome) {
        out += to_text(outcome.to_json());
        if (outcome.genome_text) out.insert(out.size() - 1, R"(,"genome":)" + *outcome.genome_text);
      });
  return fmt::format(R"({{"outcomes":{},"seconds":{}}})", list, seconds.value_or(0));
}

}  // namespace brood
