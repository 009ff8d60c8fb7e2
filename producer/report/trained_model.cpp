#include "producer/report/trained_model.hpp"

#include "producer/store/model_store.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/figures.hpp"

namespace brood::producer {
namespace {

/// As in 14,992,040.
std::string with_commas(double number) {
  std::string digits = fmt::format("{:.0f}", number);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

/// Without what it costs and how it was trained.
Json scores_among(Json metrics) {
  for (const char* name : {"macs", "weights", "latency_ms", "ram_bytes", "flash_bytes", "inherited",
                           "samples", "samples_per_second", "taught_frames"})
    metrics.erase(name);
  return metrics;
}

std::string describe_quality(const RoleBest& model) {
  std::string text = model.overview.class_table + model.overview.headline;
  if (model.overview.class_table.empty()) {
    text += metrics_line("validation", scores_among(model.metrics));
    if (!model.test.is_null()) text += metrics_line("test", model.test);
  }
  if (const Json& beside = model.beside_earlier; !beside.is_null()) {
    text +=
        fmt::format("\nBeside the model that it started from, on the {} split:\n{}\n",
                    beside.at("split").get<std::string>(), beside.at("verdict").get<std::string>());
  }
  if (!model.earlier_test.is_null())
    text += "\nOn the test split of the earlier study:\n" +
            metrics_line("old test", model.earlier_test);
  return text;
}

std::string describe_cost(const RoleBest& model, const std::optional<Tradeoff>& tradeoff,
                          const TradeoffNames& names) {
  std::string text;
  if (const auto macs = number_among(model.metrics, "macs")) {
    text += fmt::format("It costs {} multiply-adds (MACs) for each input", with_commas(*macs));
    if (const auto latency = number_among(model.metrics, "latency_ms"))
      text += fmt::format(", or {:.3g} ms", *latency);
    if (const auto weights = number_among(model.metrics, "weights"))
      text += fmt::format(", and has {} weights", with_commas(*weights));
    text += ".\n";
  }
  if (const auto ram = number_among(model.metrics, "ram_bytes"))
    text += fmt::format("As C it needs {} bytes of RAM.\n", with_commas(*ram));
  if (!tradeoff)
    return text + fmt::format("The search ranked it by a fitness of {:.4f}.\n", model.fitness);
  if (model.fitness <= 0 && tradeoff->quality > 0)
    return text + "It is over the study's limit, or its cost outweighs its quality.\n";
  return text + fmt::format(
                    "The search ranked it by a fitness of {:.4f}: its quality on the validation "
                    "split, less {:.4f}\n"
                    "for its cost. The quality is the {}.\n",
                    model.fitness, tradeoff->quality - model.fitness, names.quality);
}

/// The fitness of a network over the limit leaves its quality out.
std::string advice_on_limit(const std::vector<Kept>& kept, const Tradeoff& own,
                            const TradeoffNames& names) {
  constexpr double least_gain = 0.005;
  const std::vector<Kept> front = ModelStore(kept).front();
  if (front.empty() || front.back().fitness > 0) return "";
  const Tradeoff wide = front.back().tradeoff.value_or(Tradeoff{});
  if (wide.quality < own.quality + least_gain) return "";
  return fmt::format(
      "  A higher limit: individual {} shows that {:.1f} times the {} would give a quality of "
      "{:.2f} for {:.2f}.\n",
      front.back().id, wide.cost / own.cost, names.cost, wide.quality, own.quality);
}

std::string advice_on_time(const Tally& tally, const std::string& role) {
  const auto leader = std::ranges::find(tally.leaders, role, &LearningCurve::role);
  if (leader == tally.leaders.end() || !leader->is_rising()) return "";
  return "  More time: the leading network's curve was still rising. A larger --minutes resumes "
         "the study.\n";
}

}  // namespace

std::string describe_trained_model(const RoleBest& model, const Roles::Entry& role,
                                   StudyReader& reader) {
  const TradeoffNames names = tradeoff_names_of(*role.problem).value_or(TradeoffNames{});
  const std::optional<Tradeoff> tradeoff = reader.outcome(model.id).value_or(Outcome{}).tradeoff;
  const std::string advice =
      advice_on_time(reader.tally(), role.name) + model.overview.advice +
      (tradeoff ? advice_on_limit(reader.kept(role.name), *tradeoff, names) : "");
  return describe_quality(model) + '\n' + describe_cost(model, tradeoff, names) +
         (advice.empty() ? "" : "\nWhat to try next:\n" + advice);
}

}  // namespace brood::producer
