#include "producer/terminal.hpp"

#include <boost/algorithm/string.hpp>

#include "tasks/figures.hpp"

namespace brood::producer {
namespace {

std::string clock_time(double seconds) {
  const auto whole = std::llround(std::max(0.0, seconds));
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::optional<double> seconds_left(const Tally& tally) {
  double left = 60 * tally.stop.minutes.value_or(HUGE_VAL) - tally.seconds;
  if (tally.stop.evaluations && tally.evaluations > 0) {
    left = std::min(left, tally.seconds *
                              static_cast<double>(*tally.stop.evaluations - tally.evaluations) /
                              static_cast<double>(tally.evaluations));
  }
  return std::isfinite(left) ? std::optional(left) : std::nullopt;
}

}  // namespace

std::string progress_line(const Study::Status& status, const Cluster::Load& load) {
  const Tally& tally = status.tally;
  std::string line =
      fmt::format("{}{} evaluations", tally.evaluations,
                  tally.stop.evaluations ? fmt::format(" of {}", *tally.stop.evaluations) : "");
  if (tally.failed > 0) line += fmt::format(" ({} failed)", tally.failed);
  if (tally.best) line += fmt::format(", best {:.6g}", tally.best->fitness);
  if (load.slots > 0) {
    line += fmt::format(", {} of {} slots busy", load.busy, load.slots);
  } else {
    line += load.reachable ? ", waiting for a worker" : ", waiting for the router";
  }
  if (status.paused) return line + ", paused";
  const auto left = seconds_left(tally);
  return line + (left ? fmt::format(", {} left", clock_time(*left))
                      : fmt::format(", {} so far", clock_time(tally.seconds)));
}

Json summarise(Archive& archive) {
  const Tally tally = archive.tally();
  Json summary{{"evaluations", tally.evaluations},
               {"failed", tally.failed},
               {"seconds", tally.seconds},
               {"reached_target", tally.reached_target()},
               {"out", archive.folder().path.string()},
               {"best", nullptr}};
  if (const auto best = tally.best) {
    summary["best"] = {{"id", best->id},
                       {"fitness", best->fitness},
                       {"genome", archive.genome(best->id)},
                       {"metrics", archive.outcome(best->id).value_or(Outcome{}).metrics}};
  }
  return summary;
}

std::string describe_result(Archive& archive, const Json& summary) {
  std::string text =
      fmt::format("{} evaluations in {}, {} failed{}.\n", to_text(summary.at("evaluations")),
                  clock_time(summary.at("seconds")), to_text(summary.at("failed")),
                  summary.at("reached_target") == true ? "; the target was reached" : "");
  const Json& best = summary.at("best");
  if (best.is_null()) return text;
  const Definition definition = archive.definition();
  const Json layers = definition.make_problem()->layers(best.at("genome"));
  const std::string folder = shell_word(archive.folder().path);
  text += fmt::format("The best is individual {}, with fitness {:.6g}:\n\n", to_text(best.at("id")),
                      best.at("fitness").get<double>());
  if (layers.empty()) {
    return text + fmt::format(
                      "  {:.2000}\n  {}\n\nExport it:   brood export {} best.json\nLook around: "
                      "brood show {}\n",
                      to_text(best.at("genome")), list_metrics(best.at("metrics")), folder, folder);
  }
  Json figures = best.at("metrics");
  for (const char* name : {"macs", "weights", "samples_per_second"}) figures.erase(name);
  text += fmt::format("{}\n  validation: {}\n", layer_table(layers), list_metrics(figures));
  if (summary.contains("test"))
    text += fmt::format("  test:       {}\n", list_metrics(summary.at("test")));
  return text +
         fmt::format("\nExport it:   brood export {0} ball.onnx\nLook around: brood show {0}\n",
                     folder);
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && boost::all(word, boost::is_alnum() || boost::is_any_of("_-./:=+@")))
    return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

}  // namespace brood::producer
