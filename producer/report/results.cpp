#include "producer/report/results.hpp"

#include "common/log.hpp"
#include "common/torch_program.hpp"
#include "producer/report/individual.hpp"
#include "producer/report/tuning.hpp"
#include "tasks/contract/figures.hpp"
#include "tasks/contract/interfaces/display.hpp"
#include "tasks/contract/interfaces/foreign_models.hpp"
#include "tasks/contract/outputs.hpp"

namespace brood::producer {

Results::Results(StudyReader& reader) : reader_(reader), roles_(reader.definition().make_roles()) {}

Json Results::summary() {
  const Tally tally = reader_.tally();
  Json summary{{"evaluations", tally.evaluations},
               {"failed", tally.failed},
               {"seconds", tally.seconds},
               {"reached_target", tally.reached_target()},
               {"out", reader_.folder().path.string()}};
  if (const auto* caveat = roles_.main().problem->as<HasCaveat>())
    summary["note"] = caveat->caveat();
  if (is_noisy(*roles_.main().problem))
    summary["recommended"] = recommendation_of(reader_, *roles_.main().problem);
  if (Json front = pareto_front_of(reader_, *roles_.main().problem); !front.is_null())
    summary["front"] = std::move(front);
  if (tally.is_exhausted) summary["exhausted"] = true;
  std::vector<Finalist> finalists;
  for (const Roles::Entry& role : roles_.all()) {
    const Json part = describe_role(role, finalists);
    if (&role == &roles_.main()) summary.update(part);
    if (roles_.several()) summary["roles"][role.name] = part;
  }
  if (roles_.several()) summary["cascade"] = cascade(finalists);
  return summary;
}

/// Gives its `best` and that one's `test`, and adds it to `finalists` if it is one.
Json Results::describe_role(const Roles::Entry& role, std::vector<Finalist>& finalists) {
  const auto best = reader_.best(role.name);
  if (!best) return {{"best", nullptr}};
  const Genome genome = reader_.genome(best->id).value_or(Genome());
  Json part;
  part["best"] = {{"id", best->id},
                  {"fitness", best->fitness},
                  {"genome", genome},
                  {"metrics", reader_.outcome(best->id).value_or(Outcome{}).metrics}};
  Json test = test_metrics_of(reader_, *role.problem, genome);
  if (auto chosen = best_finalist(role)) {
    test = reporter().test_metrics(*chosen);
    if (Json earlier = earlier_test_metrics(*chosen); !earlier.is_null())
      part["earlier_test"] = std::move(earlier);
    finalists.push_back(std::move(*chosen));
  }
  if (!test.is_null()) part["test"] = test;
  if (auto text = shortfall_of(reader_, *role.problem, part["best"]["metrics"], test);
      !text.empty())
    part["shortfall"] = std::move(text);
  return part;
}

std::string Results::report(IndividualId id, const Aims& aims) {
  const Roles::Entry& role = roles_.at(reader_.role_of(id));
  const auto* whole = role.problem->as<GenomeIsModel>();
  if (whole == nullptr) return report_trained(id, role, aims);

  const std::string split = reader_.definition().problem_kind().fitness_split;
  const Json metrics = reader_.outcome(id).value_or(Outcome{}).metrics;
  const Json test = test_metrics_of(reader_, *role.problem, reader_.genome(id).value_or(Genome()));
  std::string text = whole->legend() + '\n' + metrics_line(split, metrics);
  if (!test.is_null()) text += metrics_line("test", test);
  const std::string shortfall = shortfall_of(reader_, *role.problem, metrics, test);
  return shortfall.empty() ? text : text + shortfall + '\n';
}

std::string Results::report_trained(IndividualId id, const Roles::Entry& role, const Aims& aims) {
  std::string text =
      fmt::format("Individual {}{}.\n", id, role.title.empty() ? "" : ", a " + role.title);
  const Definition definition = reader_.definition();
  for (const std::string note : definition.data_summary.at("notes")) text += note + '\n';
  const Json layers = layers_of(*role.problem, reader_.genome(id).value_or(Genome()));
  text += '\n' + layer_table(layers) + '\n';

  const std::optional<Finalist> chosen = finalist(id);
  if (!chosen) return text + "Its evaluator sent no validation outputs, so there are no figures.\n";
  text += reporter().report(*chosen, aims);
  if (const Json earlier = earlier_test_metrics(*chosen); !earlier.is_null())
    text += "\nOn the test split of the earlier study:\n" + metrics_line("old test", earlier);
  if (!roles_.several()) return text;

  std::vector<Finalist> finalists;
  for (const Roles::Entry& other : roles_.all()) {
    if (auto one = &other == &role ? chosen : best_finalist(other))
      finalists.push_back(std::move(*one));
  }
  return text + describe_cascade(cascade(finalists));
}

const Reporter& Results::reporter() {
  if (!reporter_) reporter_ = roles_.main().problem->as<TrainsModels>()->reporter(reader_.data());
  return *reporter_;
}

std::optional<Finalist> Results::finalist(IndividualId id) {
  auto outputs = reader_.kept_file(id, "outputs");
  if (!outputs) return std::nullopt;
  Finalist finalist{.settings = roles_.at(reader_.role_of(id)).settings,
                    .metrics = reader_.outcome(id).value_or(Outcome{}).metrics,
                    .model = nullptr,
                    .validation_outputs = std::move(*outputs)};
  if (auto model = model_of(reader_, id))
    finalist.model = std::make_shared<const nn::Model>(std::move(*model));
  if (!reader_.data().test) return finalist;
  finalist.test_outputs =
      finalist.model ? reporter().run_test(finalist) : run_foreign_test(id, finalist);
  return finalist;
}

/// Null unless the study has kept an earlier one's data.
Json Results::earlier_test_metrics(Finalist finalist) {
  const std::optional<DataFiles> data = reader_.earlier_data();
  if (!data || !finalist.model) return nullptr;
  const auto earlier = roles_.main().problem->as<TrainsModels>()->reporter(*data);
  finalist.test_outputs = earlier->run_test(finalist);
  return earlier->test_metrics(finalist);
}

/// A graph that brood cannot read runs in ONNX Runtime, which only `brood-torch` has.
std::string Results::run_foreign_test(IndividualId id, const Finalist& finalist) try {
  const auto* tester = dynamic_cast<const TestsForeignModels*>(&reporter());
  const auto onnx = reader_.kept_file(id, "onnx");
  if (tester == nullptr || !onnx) throw Error("brood cannot run the model of individual {}", id);
  const TemporaryFolder scratch;
  const fs::path model = scratch.path() / "model.onnx";
  const fs::path inputs = scratch.path() / "inputs";
  write_file(model, *onnx);
  const auto run = [&](const std::vector<float>& values, std::size_t batch) {
    write_file(inputs, pack_outputs(values));
    return unpack_outputs(
        output_of({torch_program(), "run", model, inputs, std::to_string(batch)}));
  };
  return tester->run_test_with(run, finalist);
} catch (const Error& error) {
  log::warn("there are no test figures: {}", error.what());
  return "";
}

std::optional<Finalist> Results::best_finalist(const Roles::Entry& role) {
  const auto best = reader_.best(role.name);
  if (!best || !trains_models()) return std::nullopt;
  reporter();  // Damaged data is refused.
  try {
    return finalist(best->id);
  } catch (const Error& error) {
    log::warn("there are no test figures: {}", error.what());
    return std::nullopt;
  }
}

Json Results::cascade(const std::vector<Finalist>& finalists) {
  if (finalists.empty()) return nullptr;
  const auto* joint = dynamic_cast<const CascadeReporter*>(&reporter());
  return joint != nullptr ? joint->cascade(finalists) : Json();
}

Json test_metrics_of(StudyReader& reader, const Problem& problem, const Genome& genome) {
  const auto* tested = problem.as<TestsGenomes>();
  return tested != nullptr ? tested->test_metrics(genome, reader.data()) : Json();
}

std::string shortfall_of(StudyReader& reader, const Problem& problem, const Json& metrics,
                         const Json& test) {
  const auto* tested = problem.as<TestsGenomes>();
  if (tested == nullptr) return "";
  const auto in_search =
      tested->shortfall(metrics, reader.definition().problem_kind().fitness_split);
  const auto in_test = tested->shortfall(test, "test");
  return in_search.value_or("") + (in_search && in_test ? " " : "") + in_test.value_or("");
}

std::string describe_cascade(const Json& cascade) {
  if (cascade.is_null()) return "";
  std::string text = "\nThe roles in a row, each at its threshold, with the cost of one example:\n";
  for (const std::string split : {"validation", "test"}) {
    if (cascade.contains(split)) text += metrics_line(split, cascade[split]);
  }
  return text;
}

}  // namespace brood::producer
