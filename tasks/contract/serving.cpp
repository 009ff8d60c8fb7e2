#include "tasks/contract/evaluation.hpp"

#include <istream>
#include <ostream>

#include "common/blob_file.hpp"
#include "common/time.hpp"
#include "nn/export/formats.hpp"
#include "nn/model_file.hpp"

namespace brood {
namespace {

/// For a producer of version 0.2, which keeps exported files and knows no model file.
void attach_exports(Outcome& outcome, Assignment& assignment) {
  const nn::Model model = nn::unpack(read_file(assignment.outbox / outcome.files.at("model")));
  for (const std::string kind : {"onnx", "h5"}) {
    const nn::Format& format = *nn::find_format('.' + kind);
    if (!format.obstacle(model.network))
      outcome.files[kind] = assignment.attach(format.write(model, "model"));
  }
}

Json evaluate_candidates(const Evaluation& evaluation, const Json& request) {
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
  Json answer;
  Json& outcomes = answer["result"]["outcomes"] = Json::array();
  for (const Json& candidate : payload.at("candidates")) {
    Outcome outcome =
        evaluation.candidate(candidate.at("genome"), candidate.at("seed"), assignment);
    if (outcome.files.contains("model") && !payload.contains("takes_model"))
      attach_exports(outcome, assignment);
    outcomes.push_back(outcome.to_json());
    if (!outcome.genome.is_null()) outcomes.back()["genome"] = std::move(outcome.genome);
  }
  answer["result"]["seconds"] = since(start).count();
  answer["outbox"] = assignment.attached;
  return answer;
}

Json answer_to(const Evaluations& evaluations, const std::string& line) {
  // The router has bounded the depth already.
  const Json request = Json::parse(line);
  if (request.contains("self_test")) {
    for (const auto& [type, evaluation] : evaluations) {
      if (evaluation.self_test) evaluation.self_test();
    }
    return {{"result", true}};
  }
  const std::string type = request.at("type");
  const auto found = evaluations.find(type.substr(0, type.find(':')));
  if (found == evaluations.end()) throw Error("this evaluator does not know the type {}", type);
  const Evaluation& evaluation = found->second;
  const Json& payload = request.at("payload");
  if (evaluation.candidate && payload.contains("candidates"))
    return evaluate_candidates(evaluation, request);
  if (!evaluation.plain) throw Error("a task of type {} must hold a study's candidates", type);
  return {{"result", evaluation.plain(payload)}};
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
      line = to_text(answer_to(evaluations, line));
    } catch (const std::exception& error) {
      line = to_text({{"error", error.what()}});
    }
    out << line << '\n' << std::flush;
  }
}

}  // namespace brood
