#include "tasks/contract/evaluation.hpp"

#include <istream>
#include <ostream>

#include "common/blob_file.hpp"
#include "common/time.hpp"
#include "tasks/contract/candidates_task.hpp"
#include "tasks/contract/coevolution/teams_payload.hpp"

namespace brood {
namespace {

std::string evaluate_candidates(const Evaluation& evaluation, const CandidatesPayload& payload,
                                const fs::path& blobs, const fs::path& outbox) {
  const Time start = Clock::now();
  Assignment assignment{.settings = payload.settings,
                        .data = blobs / payload.data,
                        .keep = payload.keep,
                        .latency_ms = payload.latency_ms,
                        .outbox = outbox,
                        .shards = blobs};
  if (payload.start) assignment.start = blobs / *payload.start;
  assignment.is_trained = payload.is_trained;
  assignment.teaches = payload.teaches;
  CandidatesResult result;
  for (const auto& [seed, genome_text] : payload.candidates)
    result.outcomes.push_back(evaluation.candidate(Json::parse(genome_text), seed, assignment));
  result.seconds = since(start).count();
  return fmt::format(R"({{"result":{},"outbox":{}}})", result.text(),
                     raw_json::quote_all(assignment.attached));
}

std::string run_round(const Evaluation& evaluation, const RoundPayload& payload,
                      const fs::path& blobs, const fs::path& outbox) {
  Assignment assignment{.settings = payload.settings,
                        .data = blobs / payload.data,
                        .keep = {},
                        .latency_ms = {},
                        .outbox = outbox,
                        .shards = blobs};
  const RoundResult result = evaluation.round(payload, assignment);
  return to_text({{"result", result.to_json()},
                  {"outbox", assignment.attached},
                  {"spent", Json::array({payload.checkpoint})}});
}

std::string answer_to(const Evaluations& evaluations, const std::string& line) {
  const raw_json::Object in(line);
  if (in.find("self_test")) {
    for (const auto& [type, evaluation] : evaluations) {
      if (evaluation.self_test) evaluation.self_test();
    }
    return R"({"result":true})";
  }
  const std::string type = in.required_text("type");
  const auto found = evaluations.find(type.substr(0, type.find(':')));
  if (found == evaluations.end()) throw Error("this evaluator does not know the type {}", type);
  const Evaluation& evaluation = found->second;
  if (evaluation.candidate && in.at("payload").starts_with('{')) {
    const raw_json::Object payload(in.at("payload"));
    const fs::path blobs = in.text("blobs").value_or("");
    if (CandidatesPayload::is_one(payload))
      return evaluate_candidates(evaluation, CandidatesPayload::read(payload), blobs,
                                 in.text("outbox").value_or(""));
    if (evaluation.round && RoundPayload::is_one(payload))
      return run_round(evaluation, RoundPayload::from(Json::parse(in.at("payload"))), blobs,
                       in.text("outbox").value_or(""));
    if (evaluation.teams && control::TeamsPayload::is_one(payload))
      return to_text({{"result", evaluation.teams(control::TeamsPayload::read(payload), blobs)}});
  }
  if (!evaluation.plain) throw Error("a task of type {} must hold a study's candidates", type);
  // The router has bounded the depth already.
  return to_text({{"result", evaluation.plain(Json::parse(in.at("payload")))}});
}

}  // namespace

std::string Assignment::attach(std::string_view bytes) {
  std::string hash = write_blob(outbox, bytes);
  if (std::ranges::count(attached, hash) == 0) attached.push_back(hash);
  return hash;
}

void add_evaluation(Evaluations& all, const ProblemKind& kind, const Evaluation& evaluation) {
  all[kind.name] = evaluation;
  for (const std::string& alias : kind.aliases) all[alias] = evaluation;
  if (kind.timing_type) all[*kind.timing_type] = {.plain = evaluation.timing};
}

void serve(const Evaluations& evaluations, std::istream& in, std::ostream& out) {
  for (std::string line; std::getline(in, line);) {
    try {
      line = answer_to(evaluations, line);
    } catch (const std::exception& error) {
      line = to_text({{"error", error.what()}});
    }
    out << line << '\n' << std::flush;
  }
}

}  // namespace brood
