#include "producer/report/results.hpp"

#include "common/log.hpp"
#include "common/torch_program.hpp"
#include "nn/int8/quantiser.hpp"
#include "nn/model_file.hpp"
#include "producer/report/individual.hpp"
#include "producer/report/trained_model.hpp"
#include "producer/report/tuning.hpp"
#include "tasks/contract/episodes_task.hpp"
#include "tasks/contract/families/simulated.hpp"
#include "tasks/contract/families/trained.hpp"
#include "tasks/contract/families/weights.hpp"
#include "tasks/contract/figures.hpp"
#include "tasks/contract/outputs.hpp"
#include "tasks/contract/reporter.hpp"

namespace brood::producer {
namespace {

std::string headline_of(StudyReader& reader, const Problem& problem, const Genome& genome,
                        const Json& test) {
  if (problem.as<SimulatedProblem>() != nullptr) {
    return !test.is_null()
               ? describe_test_return(test)
               : "It has not been tested, as a study tests only the champion that it has at a stop "
                 "condition.\n"
                 "brood evaluate MODEL.onnx --simulator COMMAND tests any exported controller.\n";
  }
  const auto* tested = problem.as<WeightsProblem>();
  return tested != nullptr ? tested->headline(genome, reader.data()) : "";
}

}  // namespace

Results::Results(StudyReader& reader) : reader_(reader), roles_(reader.definition().make_roles()) {}

StudyResult Results::summary() {
  const Problem& problem = *roles_.main().problem;
  StudyResult summary{.tally = reader_.tally(),
                      .folder = reader_.folder().path,
                      .caveat = reader_.definition().problem_kind().caveat,
                      .is_noisy = is_noisy(problem)};
  summary.recommended = recommendation_of(reader_, problem);
  summary.front = pareto_front_of(reader_, problem);
  std::vector<Finalist> finalists;
  for (const Roles::Entry& role : roles_.all())
    summary.roles.emplace_back(role.name, best_of(role, finalists));
  if (roles_.several()) summary.cascade = cascade(finalists);
  return summary;
}

RoleBest Results::judged(IndividualId id, const Roles::Entry& role,
                         const std::optional<Finalist>& finalist) {
  const Outcome outcome = reader_.outcome(id).value_or(Outcome{});
  RoleBest one{.id = id,
               .fitness = outcome.fitness.value_or(0),
               .genome = reader_.genome(id).value_or(Genome()),
               .metrics = outcome.metrics};
  one.test = test_metrics_of(reader_, *role.problem, id, one.genome);
  if (finalist) {
    one.test = reporter().test_metrics(*finalist);
    one.earlier_test = earlier_test_metrics(*finalist);
    one.overview = reporter().overview(*finalist);
    one.beside_earlier = beside_earlier(*finalist);
  }
  one.headline = headline_of(reader_, *role.problem, one.genome, one.test);
  one.shortfall = shortfall_of(reader_, *role.problem, one.metrics, one.test);
  return one;
}

/// Adds the best to `finalists` if its model was kept.
std::optional<RoleBest> Results::best_of(const Roles::Entry& role,
                                         std::vector<Finalist>& finalists) {
  const auto member = reader_.best(role.name);
  if (!member) return std::nullopt;
  const std::optional<Finalist> chosen = best_finalist(role, searches_int8(role));
  if (chosen) finalists.push_back(*chosen);
  RoleBest best = judged(member->id, role, chosen);
  best.fitness = member->fitness;
  return best;
}

std::string Results::report(IndividualId id, const Aims& aims, bool in_int8,
                            const std::string& remarks) {
  const Roles::Entry& role = roles_.at(reader_.role_of(id));
  if (trains_models()) {
    std::string notes;
    const Json summary = reader_.definition().data_summary;
    for (const std::string note : summary.at("notes")) notes += note + '\n';
    return fmt::format(
        "Individual {}{}.\n\n{}{}\n{}\n{}", id, role.title.empty() ? "" : ", a " + role.title,
        report_trained(id, role, aims, in_int8), remarks, notes,
        layer_table(layers_of(*role.problem, reader_.genome(id).value_or(Genome()))));
  }

  const std::optional<nn::Model> model = model_of(reader_, id);
  const bool had_training_seeds = role.problem->as<SimulatedProblem>() != nullptr &&
                                  reader_.origin_of(id) != Origin::confirming;
  const std::string split =
      had_training_seeds ? "training" : reader_.definition().problem_kind().fitness_split;
  const Json metrics = reader_.outcome(id).value_or(Outcome{}).metrics;
  const Genome genome = reader_.genome(id).value_or(Genome());
  const Json test = test_metrics_of(reader_, *role.problem, id, genome);
  std::string text = headline_of(reader_, *role.problem, genome, test) +
                     (model ? model->legend : "") + '\n' + metrics_line(split, metrics);
  if (!test.is_null()) text += metrics_line("test", test);
  const std::string shortfall = shortfall_of(reader_, *role.problem, metrics, test);
  return (shortfall.empty() ? text : text + shortfall + '\n') + remarks;
}

std::string Results::report_trained(IndividualId id, const Roles::Entry& role, const Aims& aims,
                                    bool in_int8) {
  const std::optional<Finalist> chosen = finalist(id, in_int8);
  if (!chosen) return "Its evaluator sent no validation outputs, so there are no figures.\n";
  RoleBest model = judged(id, role, chosen);
  model.metrics = chosen->metrics;
  std::string text =
      describe_trained_model(model, role, reader_) + '\n' + reporter().report(*chosen, aims);
  if (const auto floats = in_int8 ? finalist(id, false) : std::nullopt)
    text += reporter().compare_precisions(*floats, *chosen);
  if (!in_int8 && searches_int8(role))
    text +=
        "\nThis model is in floats, though the search judged it in int8. Pass --int8 for that.\n";
  if (!roles_.several()) return text;

  std::vector<Finalist> finalists;
  for (const Roles::Entry& other : roles_.all()) {
    if (auto one = &other == &role ? chosen : best_finalist(other, in_int8))
      finalists.push_back(std::move(*one));
  }
  return text + describe_cascade(cascade(finalists));
}

const Reporter& Results::reporter() {
  if (!reporter_) reporter_ = roles_.main().problem->as<TrainedProblem>()->reporter(reader_.data());
  return *reporter_;
}

const Finalist& Results::int8_finalist(IndividualId id) {
  if (const auto known = int8_finalists_.find(id); known != int8_finalists_.end())
    return known->second;
  const auto model = std::make_shared<const nn::Model>(required_model(reader_, id, "int8"));
  if (const auto obstacle = nn::int8_obstacle(model->network))
    throw Misuse("individual {} has no form in int8, as {}", id, *obstacle);
  return int8_finalists_[id] =
             reporter().in_int8({.settings = roles_.at(reader_.role_of(id)).settings,
                                 .metrics = reader_.outcome(id).value_or(Outcome{}).metrics,
                                 .model = model,
                                 .validation_outputs = {}});
}

std::optional<Finalist> Results::finalist(IndividualId id, bool in_int8) {
  auto outputs = reader_.kept_file(id, "outputs");
  if (!outputs) return std::nullopt;
  Finalist finalist{.settings = roles_.at(reader_.role_of(id)).settings,
                    .metrics = reader_.outcome(id).value_or(Outcome{}).metrics,
                    .model = nullptr,
                    .validation_outputs = std::move(*outputs)};
  if (auto model = model_of(reader_, id))
    finalist.model = std::make_shared<const nn::Model>(std::move(*model));
  if (in_int8 && finalist.model) finalist = int8_finalist(id);
  if (!reader_.data().test) return finalist;
  finalist.test_outputs =
      finalist.model ? reporter().run_test(finalist) : run_foreign_test(id, finalist);
  return finalist;
}

/// Null unless the study has kept an earlier one's data.
Json Results::earlier_test_metrics(Finalist finalist) {
  const std::optional<DataFiles> data = reader_.earlier_data();
  if (!data || !finalist.model) return nullptr;
  const auto earlier = roles_.main().problem->as<TrainedProblem>()->reporter(*data);
  finalist.test_outputs = earlier->run_test(finalist);
  return earlier->test_metrics(finalist);
}

/// Null unless the study started from another model.
Json Results::beside_earlier(const Finalist& finalist) try {
  const std::string hash = reader_.definition().earlier_model_hash;
  if (hash.empty()) return nullptr;
  return reporter().beside(nn::unpack(read_intact(reader_.folder().earlier_model(), hash)),
                           finalist);
} catch (const Error& error) {
  log::warn("there are no figures of the model that the study started from: {}", error.what());
  return nullptr;
}

/// A graph that brood cannot read runs in ONNX Runtime, which only `brood-torch` has.
std::string Results::run_foreign_test(IndividualId id, const Finalist& finalist) try {
  const auto onnx = reader_.kept_file(id, "onnx");
  if (!onnx) throw Error("brood cannot run the model of individual {}", id);
  const TemporaryFolder scratch;
  const fs::path model = scratch.path() / "model.onnx";
  const fs::path inputs = scratch.path() / "inputs";
  write_file(model, *onnx);
  const auto run = [&](const std::vector<float>& values, std::size_t batch) {
    write_file(inputs, pack_outputs(values));
    return unpack_outputs(
        output_of({torch_program(), "run", model, inputs, std::to_string(batch)}));
  };
  return reporter().run_test_with(run, finalist);
} catch (const Error& error) {
  log::warn("there are no test figures: {}", error.what());
  return "";
}

std::optional<Finalist> Results::best_finalist(const Roles::Entry& role, bool in_int8) {
  const auto best = reader_.best(role.name);
  if (!best || !trains_models()) return std::nullopt;
  reporter();  // Damaged data is refused.
  try {
    return finalist(best->id, in_int8);
  } catch (const Error& error) {
    log::warn("there are no test figures: {}", error.what());
    return std::nullopt;
  }
}

Json Results::cascade(const std::vector<Finalist>& finalists) {
  return finalists.empty() ? Json() : reporter().cascade(finalists);
}

Json test_metrics_of(StudyReader& reader, const Problem& problem, IndividualId id,
                     const Genome& genome) {
  if (const ChampionTest test = reader.tally().test; test.id == id) return test.metrics;
  const auto* tested = problem.as<WeightsProblem>();
  return tested != nullptr ? tested->test_metrics(genome, reader.data()) : Json();
}

std::string shortfall_of(StudyReader& reader, const Problem& problem, const Json& metrics,
                         const Json& test) {
  const auto* tested = problem.as<WeightsProblem>();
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
