#include "producer/report/terminal.hpp"

#include "common/log.hpp"
#include "common/shell_word.hpp"
#include "producer/report/trained_model.hpp"
#include "producer/store/model_store.hpp"
#include "producer/study/phase.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"
#include "tasks/contract/figures.hpp"

namespace brood::producer {
namespace {

std::string clock_time(double seconds) {
  const auto whole = std::llround(std::max(0.0, seconds));
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string describe_best(const ProblemKind& kind, const Roles::Entry& role, const RoleBest& best) {
  std::string text = fmt::format("\nThe best{}{} is individual {}, with fitness {:.6g}:\n\n",
                                 role.name.empty() ? "" : " ", role.name, best.id, best.fitness);
  text += best.headline;
  text += role.problem->as<WeightsProblem>() != nullptr
              ? metrics_line(kind.fitness_split, best.metrics)
              : fmt::format("  {:.2000}\n  {}\n", to_text(best.genome), list_metrics(best.metrics));
  if (!best.test.is_null()) text += metrics_line("test", best.test);
  if (!best.shortfall.empty()) text += '\n' + best.shortfall + '\n';
  if (kind.caveat) text += '\n' + *kind.caveat + '\n';
  return text;
}

/// `kept` has the fittest first.
std::string describe_front(const Roles::Entry& role, const std::vector<Kept>& kept) {
  const std::vector<Kept> front = ModelStore(kept).front();
  if (front.size() < 2) return "";
  const TradeoffNames names = tradeoff_names_of(*role.problem).value_or(TradeoffNames{});
  std::string text = fmt::format("\nThe best models for their cost:\n\n  {:<12}{:>10}  quality\n",
                                 "--individual", names.cost);
  for (const Kept& point : front) {
    const auto [quality, cost] = point.tradeoff.value_or(Tradeoff{});
    text +=
        fmt::format("  {:<12}{:>10.{}f}  {:.4f}\n", point.id, cost, cost < 100 ? 4 : 0, quality);
  }
  return text;
}

std::string describe_rounds(const Tally& tally, const std::string& role) {
  const auto leader = std::ranges::find(tally.leaders, role, &LearningCurve::role);
  if (leader == tally.leaders.end() || leader->samples_by_worker.empty()) return "";
  std::string text = fmt::format(
      "\nThe leading network, last validated as individual {}, has had {} samples.{}\n\n"
      "  {:<32}{:>12}\n",
      leader->points.back().id, leader->samples,
      leader->is_rising() ? "" : " Its curve had levelled off.", "worker", "in rounds");
  for (const auto& [worker, samples] : leader->samples_by_worker)
    text += fmt::format("  {:<32}{:>12}\n", log::printable(worker), samples);
  return text;
}

std::string describe_trained_best(const Roles::Entry& role, const RoleBest& best,
                                  StudyReader& reader) {
  return fmt::format("\nThe best{}{} is individual {}.\n\n{}{}{}\n{}", role.name.empty() ? "" : " ",
                     role.name, best.id, describe_trained_model(best, role, reader),
                     describe_front(role, reader.kept(role.name)),
                     describe_rounds(reader.tally(), role.name),
                     layer_table(layers_of(*role.problem, best.genome)));
}

std::string describe_pareto_trials(const std::vector<FrontTrial>& front) {
  constexpr std::size_t most_shown = 20;
  if (front.empty()) return "";
  std::string text = fmt::format(
      "\nNo other trial beats these {} in every objective:\n\n  --individual\n", front.size());
  for (std::size_t i = 0; i < front.size(); i += (front.size() - 1) / most_shown + 1)
    text += fmt::format("  {:<14}{}\n", front[i].id, list_metrics(front[i].metrics));
  return text;
}

}  // namespace

std::string describe_recommendation(const Recommendation& recommended) {
  std::string text = fmt::format(
      "Recommended:\n\n  {:.2000}\n  expect {:.4g} on average for {}, {}\n",
      to_text(recommended.parameters), recommended.expected, log::printable(recommended.metric),
      recommended.is_rough ? "which is a guess from few trials"
                           : fmt::format("and with 95% confidence {:.4g} to {:.4g}",
                                         recommended.low, recommended.high));
  if (recommended.risk >= 0.005)
    text += fmt::format("  about {:.0f}% of its trials may fall\n", 100 * recommended.risk);
  return text + (recommended.trials == 0 ? "  it has not been tried yet\n" : "");
}

std::string progress_line(const Study::Status& status, const Cluster::Load& load) {
  const Tally& tally = status.tally;
  std::string line =
      fmt::format("{}{} evaluations", tally.evaluations,
                  tally.stop.evaluations ? fmt::format(" of {}", *tally.stop.evaluations) : "");
  if (tally.failed > 0) line += fmt::format(" ({} failed)", tally.failed);
  if (tally.steps)
    line += fmt::format(", {}{} steps", *tally.steps,
                        tally.stop.steps ? fmt::format(" of {}", *tally.stop.steps) : "");
  if (tally.best) line += fmt::format(", best {:.6g}", tally.best->fitness);
  if (!tally.leaders.empty()) {
    const LearningCurve& leader = tally.leaders.front();
    line += fmt::format(", leader at {} samples (validation", leader.samples);
    constexpr std::size_t points_shown = 3;
    for (const auto& point :
         std::span(leader.points).last(std::min(points_shown, leader.points.size())))
      line += fmt::format(" {:.4g}", point.quality);
    line += ')';
    if (leader.widening > 1) line += fmt::format(" and {:.1f} times its MACs", leader.widening);
  }
  const Phase phase = Phase::of(status, load);
  line += phase.state == StudyState::waiting
              ? ", waiting, as " + phase.reason
              : fmt::format(", {} of {} slots busy", load.busy, load.slots);
  if (status.is_closing) line += ", confirming and testing its champion";
  if (status.paused) return line + ", paused";
  const auto left = seconds_left(tally);
  return line + (left ? fmt::format(", {} left", clock_time(*left))
                      : fmt::format(", {} so far", clock_time(tally.seconds)));
}

std::string describe_result(const Results& results, const StudyResult& summary) {
  const Tally& tally = summary.tally;
  std::string text = fmt::format("{} evaluations{} in {}, {} failed{}.\n", tally.evaluations,
                                 tally.steps ? fmt::format(" and {} steps", *tally.steps) : "",
                                 clock_time(tally.seconds), tally.failed,
                                 tally.reached_target() ? "; the target was reached" : "");
  if (tally.is_exhausted) text += "Every point has been tried.\n";
  StudyReader& reader = results.reader();
  const std::string folder = shell_word(summary.folder);
  const Definition definition = reader.definition();
  const ProblemKind& kind = definition.problem_kind();
  std::string commands;
  for (const auto& [name, best] : summary.roles) {
    if (!best) continue;
    const Roles::Entry& role = results.roles().at(name);
    if (results.trains_models()) {
      text += describe_trained_best(role, *best, reader);
    } else {
      // Under noise the best trial is mostly the luckiest.
      text += (summary.recommended ? '\n' + describe_recommendation(*summary.recommended)
                                   : describe_best(kind, role, *best)) +
              describe_pareto_trials(summary.front.value_or(std::vector<FrontTrial>())) +
              describe_front(role, reader.kept(role.name));
    }
    std::string arguments = kind.export_file;
    if (!role.name.empty())
      arguments =
          fmt::format("{0}{1} --role {0}", role.name, fs::path(arguments).extension().string());
    commands += fmt::format("Export it:   brood export {} {}\n", folder, arguments);
  }
  if (commands.empty()) return text;
  return fmt::format("{}{}\n{}Look around: brood show {}\n", text,
                     describe_cascade(summary.cascade), commands, folder);
}

Json report_for_pages(const Results& results, const StudyResult& summary) {
  Json tested = Json::array();
  for (const auto& [role, best] : summary.roles) {
    if (best && !best->test.is_null())
      tested.push_back({{"id", best->id}, {"metrics", best->test}, {"shortfall", best->shortfall}});
  }
  return {{"text", describe_result(results, summary)}, {"tested", tested}};
}

}  // namespace brood::producer
