#include "tasks/contract/evaluation.hpp"

#include <istream>
#include <ostream>

#include "common/blob_file.hpp"
#include "common/raw_json.hpp"
#include "common/time.hpp"

namespace brood {
namespace {

std::string evaluate_candidates(const Evaluation& evaluation, const Json& request) {
  const Time start = Clock::now();
  const Json& payload = request.at("payload");
  Assignment assignment{.settings = payload.at("settings"),
                        .data = fs::path(request.value("blobs", "")) / payload.value("data", ""),
                        .keep = KeepRule::from(payload.value("keep", Json::object())),
                        .latency_ms = std::nullopt,
                        .outbox = request.value("outbox", ""),
                        .shards = request.value("blobs", "")};
  if (payload.contains("latency_ms")) assignment.latency_ms = payload["latency_ms"].get<double>();
  if (payload.contains("start"))
    assignment.start = assignment.shards / payload["start"].get<std::string>();
  const std::string outcomes =
      raw_json::array_of(payload.at("candidates"), [&](std::string& out, const Json& candidate) {
        const Outcome outcome =
            evaluation.candidate(candidate.at("genome"), candidate.at("seed"), assignment);
        out += to_text(outcome.to_json());
        if (!outcome.genome_text.empty())
          out.insert(out.size() - 1, R"(,"genome":)" + outcome.genome_text);
      });
  return fmt::format(R"({{"result":{{"outcomes":{},"seconds":{}}},"outbox":{}}})", outcomes,
                     since(start).count(), raw_json::quote_all(assignment.attached));
}

std::string answer_to(const Evaluations& evaluations, const std::string& line) {
  // The router has bounded the depth already.
  const Json request = Json::parse(line);
  if (request.contains("self_test")) {
    for (const auto& [type, evaluation] : evaluations) {
      if (evaluation.self_test) evaluation.self_test();
    }
    return R"({"result":true})";
  }
  const std::string type = request.at("type");
  const auto found = evaluations.find(type.substr(0, type.find(':')));
  if (found == evaluations.end()) throw Error("this evaluator does not know the type {}", type);
  const Evaluation& evaluation = found->second;
  const Json& payload = request.at("payload");
  if (evaluation.candidate && payload.contains("candidates"))
    return evaluate_candidates(evaluation, request);
  if (evaluation.trials)
    return to_text({{"result", evaluation.trials(payload, request.value("blobs", ""))}});
  if (!evaluation.plain) throw Error("a task of type {} must hold a study's candidates", type);
  return to_text({{"result", evaluation.plain(payload)}});
}

}  // namespace

std::string Assignment::attach(std::string_view bytes) {
  std::string hash = write_blob(outbox, bytes);
  if (std::ranges::count(attached, hash) == 0) attached.push_back(hash);
  return hash;
}

void add_evaluation(Evaluations& all, const ProblemKind& kind, Evaluation evaluation) {
  if (kind.trials_type) all[*kind.trials_type] = {.trials = std::exchange(evaluation.trials, {})};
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
