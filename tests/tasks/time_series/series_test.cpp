#include <set>

#include "tasks/contract/families/graph.hpp"
#include "tasks/time_series/data/loading.hpp"
#include "tasks/time_series/machine/training.hpp"
#include "tasks/time_series/time_series.hpp"
#include "tasks/time_series/verdict.hpp"
#include "tests/errors.hpp"
#include "tests/fuzz.hpp"
#include "tests/tasks/time_series/graphs.hpp"

namespace brood::series {
namespace {

TEST(Graphs, EveryMutationGivesASoundGraphOrChangesNothing) {
  Random random(1);
  std::set<int> worked;
  for (int round = 0; round < 20; ++round) {
    Graph graph = first_graph(2, 1 + round % 2, random);
    Innovations innovations(7);
    for (int step = 0; step < 40; ++step) {
      const Json before = graph.to_json();
      const int mutation = random.between(1, mutation_count - 1);
      const bool changed =
          mutate(graph, static_cast<Mutation>(mutation), all_cells, innovations, random);
      ASSERT_EQ(Graph::from(graph.to_json()).to_json() != before, changed) << mutation;
      ASSERT_EQ(Graph::parts_in(graph.to_text()), graph.parts());
      ASSERT_EQ(graph.to_text(), to_text(graph.to_json()));
      if (changed) worked.insert(mutation);
    }
  }
  EXPECT_EQ(worked.size(), mutation_count - 1);
}

TEST(Graphs, CrossoverKeepsTheFitterParentAndHalfOfTheOtherAndBlendsWhatTheyShare) {
  Random random(2);
  const Graph fitter = first_graph(2, 1, random);
  Graph other = fitter;
  other.edges[0].weight += 1;
  Innovations innovations(5);
  mutate(other, Mutation::add_recurrent_edge, all_cells, innovations, random);
  int inherited = 0;
  std::set<float> shifts;
  for (int round = 0; round < 400; ++round) {
    const Graph child = cross(fitter, other, random);
    inherited += child.edges.size() == 3 ? 1 : 0;
    EXPECT_EQ(child.edges.at(1).weight, fitter.edges[1].weight);
    shifts.insert(child.edges[0].weight - fitter.edges[0].weight);
  }
  EXPECT_NEAR(inherited, 200, 40);
  EXPECT_NEAR(*shifts.begin(), -0.5, 0.05);
  EXPECT_NEAR(*shifts.rbegin(), 1.5, 0.05);
}

TEST(Graphs, PruningChangesNoForecast) {
  Random random(3);
  const Recording recording = random_recording(120, 3, 1, random);
  for (int round = 0; round < 5; ++round) {
    const Graph graph = grown_graph(3, 1, 6, all_cells, random);
    Graph pruned = graph;
    prune(pruned);
    EXPECT_LT(pruned.parts(), graph.parts());
    EXPECT_EQ(run_through(Program(pruned), recording, 120),
              run_through(Program(graph), recording, 120));
  }
}

TEST(Graphs, ADamagedGenomeIsRefusedOrRuns) {
  Random random(4);
  const Recording recording = random_recording(3, 2, 1, random);
  const Columns columns{.inputs = {{"a"}, {"b"}}, .outputs = {{"a"}}};
  const FuzzCounts counts = fuzz(to_text(grown_graph(2, 1, 2, all_cells, random).to_json()), 1500,
                                 [&](const std::string& text) {
                                   const Program program =
                                       program_for(Graph::from(parse_json(text, "it")), columns);
                                   EXPECT_EQ(run_through(program, recording, 3).size(), 3);
                                 });
  EXPECT_GT(counts.accepted, 10);
}

TEST(Validation, GivesTheErrorOfRunningThroughEachRecordingWhole) {
  Random random(6);
  for (const int files : {1, 2, 5, 40}) {
    Recordings recordings{.columns = {.inputs = {{"a"}, {"b"}}, .outputs = {{"a"}}},
                          .scores_whole = true};
    while (std::ssize(recordings.scored) < files)
      recordings.scored.push_back(
          random_recording(random.between(1, 4000 / files + 200), 2, 1, random));
    const Trainer trainer(recordings);
    for (int nodes = 0; nodes < 4; ++nodes) {
      const Graph graph = grown_graph(2, 1, nodes, all_cells, random);
      const double whole = score(graph, recordings)["mse"];
      EXPECT_NEAR(trainer.train(graph, {}, random).metrics["mse"], whole, 1e-4 * whole);
    }
  }
}

TEST(Validation, AStateThatDriftsCountsInFullExceptInOlderStudies) {
  Random random(7);
  Graph graph = first_graph(1, 1, random);
  const Innovation output = graph.nodes.back().id;
  graph.edges.push_back({.id = 9, .from = output, .to = output, .delay = 1});
  graph.set_weights({0.01F, 0, 1});  // It adds up its bias.
  Recordings recordings{.columns = {.inputs = {{"a"}}, .outputs = {{"a"}}},
                        .scored = {random_recording(3000, 1, 1, random)}};
  const double whole = score(graph, recordings)["mse"];
  EXPECT_LT(Trainer(recordings).train(graph, {}, random).metrics["mse"], whole / 100);
  recordings.scores_whole = true;
  EXPECT_NEAR(Trainer(recordings).train(graph, {}, random).metrics["mse"], whole, 1e-4 * whole);
}

class SeriesFiles : public testing::Test {
 protected:
  Data load(const std::map<std::string, std::string>& files, Json settings = Json::object()) const {
    const TemporaryFolder folder;
    for (const auto& [name, text] : files) {
      fs::create_directories((folder.path() / name).parent_path());
      write_file(folder.path() / name, text);
    }
    settings.emplace("outputs", "y");
    return load_series(resolve(problem_kind().settings, settings), folder.path());
  }

  /// y is twice the last row's x, plus 1.
  static std::string table(int rows, double shift = 0) {
    std::string text = "time,x,y\n";
    for (int row = 0; row < rows; ++row)
      text += fmt::format("day {},{},{}\n", row, row % 7 + shift, 2 * ((row + 6) % 7 + shift) + 1);
    return text;
  }
};

TEST_F(SeriesFiles, ScalingComesFromTheTrainingFilesAlone) {
  const Json splits{{"validation", "B"}, {"test", "c.csv"}};
  const Data data =
      load({{"a.csv", table(71)}, {"b.csv", table(20, 100)}, {"c.csv", table(20, -50)}}, splits);
  const Recordings recordings = Recordings::unpack(data.training);
  EXPECT_EQ(recordings.columns.inputs.at(1).name, "x");
  EXPECT_NEAR(recordings.columns.inputs[1].mean, 3, 1e-12);
  EXPECT_NEAR(recordings.columns.inputs[1].deviation, 2, 1e-12);
  EXPECT_THAT(to_text(data.summary["notes"]), testing::HasSubstr("no numbers: time"));
  EXPECT_EQ(
      load({{"a.csv", table(71)}, {"b.csv", table(20, 100)}, {"c.csv", table(9)}}, splits).training,
      data.training);
}

TEST_F(SeriesFiles, DatesAreNoInputsHoweverTheyAreWritten) {
  std::string text = "Date;when;y\n";
  for (int day = 10; day < 30; ++day)
    text += fmt::format("{};{}.01.2024;{}\n", 45291 + day, day, day % 3);
  EXPECT_EQ(load({{"a.csv", text}}).summary["notes"][0], "Inputs: y.");
}

TEST_F(SeriesFiles, TheBaselinesAreThoseOfRepeatingAndOfLeastSquares) {
  const Data data = load({{"train/a.csv", table(71)}, {"Val/b.csv", table(8)}});
  const Json baselines = Recordings::unpack(data.training).baselines;
  EXPECT_NEAR(baselines["persistence_mse"], (6 * 2 * 2 + 12 * 12) / 7.0, 1e-9);
  EXPECT_NEAR(baselines["linear_mse"], 0, 1e-9);
  EXPECT_EQ(data.test, "");
}

TEST_F(SeriesFiles, AWaveNeedsTwoRowsWhichTheLaggedFitFinds) {
  std::string text = "y\n";
  for (int row = 0; row < 3000; ++row) text += fmt::format("{}\n", std::sin(0.7 * row));
  const Json baselines = Recordings::unpack(load({{"a.csv", text}}).training).baselines;
  EXPECT_GT(baselines["linear_mse"], 0.2);
  EXPECT_LT(baselines["lagged_linear_mse"], 0.005);
}

TEST_F(SeriesFiles, TheFittedGraphIsTheBestBaseline) {
  Random random(8);
  std::vector<double> x(3010);
  random.add_noise(x, 1);
  std::string text = "x,same,y\n";
  for (int row = 10; row < 3010; ++row)
    text += fmt::format("{},1,{}\n", x[row], x[row - 4] - 2 * x[row - 9] + 0.1 * random.normal());
  const Json settings =
      resolve(problem_kind().settings, {{"outputs", "y"}, {"inputs", {"x", "same"}}});
  const Data data = load({{"a.csv", text}}, settings);
  const auto problem = problem_kind().make(settings, data.summary);
  const Graph graph = Graph::from(problem->as<GraphProblem>()->fitted_graph().value_or(Genome()));
  const Json test = score(graph, Recordings::unpack(data.test));
  EXPECT_NEAR(test["mse"], test["lagged_linear_mse"], 1e-5);
  EXPECT_LT(test["mse"], test["linear_mse"].get<double>() / 20);
}

TEST_F(SeriesFiles, OneFileIsSplitInTimeAndATargetLiesAHorizonAhead) {
  const Data data = load({{"a.csv", table(100)}}, {{"horizon", 3}, {"inputs", "x"}});
  const Recordings recordings = Recordings::unpack(data.training);
  EXPECT_EQ(recordings.training.at(0).rows, 70 - 3);
  const Recording test = Recordings::unpack(data.test).scored.at(0);
  EXPECT_EQ(test.first_row + test.lead, 85);
  const Recording& validation = recordings.scored.at(0);
  EXPECT_TRUE(std::isnan(validation.targets.at(validation.lead - 1)));
  EXPECT_NEAR(
      recordings.columns.unscaled(0, validation.targets[validation.lead], validation.inputs),
      2 * (72 % 7) + 1, 1e-5);
}

TEST_F(SeriesFiles, WhatCannotBeUsedIsNamedWithItsPlace) {
  const auto with_row = [&](const std::string& row) { return load({{"a.csv", table(40) + row}}); };
  EXPECT_ERROR(with_row("day,1,hot"), Error, "a.csv, line 42, column y: \"hot\" is no number");
  EXPECT_ERROR(with_row("day,1,\"1,234\""), Error, "decimals or thousands");
  EXPECT_ERROR(load({{"a.csv", table(9)}}), Error, "too few");
  EXPECT_ERROR(load({{"a.csv", table(40)}}, {{"inputs", "z"}}), Error,
               "column z; it has time, x, y");
  EXPECT_ERROR(load({{"a.csv", table(40)}}, {{"test", "b"}}), Misuse, "the files are a.csv");
}

TEST_F(SeriesFiles, NoForecastReachesAcrossAGap) {
  std::string text = "time,y\n";
  for (int second = 0; second < 130; ++second) {
    if (second < 40 || second >= 50) text += fmt::format("{},{}\n", second, 2 * second);
    if (second == 100) second = 119;
  }
  const Data data = load({{"a.csv", text}}, {{"horizon", 2}});
  EXPECT_EQ(Recordings::unpack(data.training).training.size(), 2);
  EXPECT_EQ(Recordings::unpack(data.test).baselines["persistence_mse"], 4 * 4);
}

TEST_F(SeriesFiles, AConstantIsNoInputUnlessItIsForecastAndThenItsChangesReachNoWeight) {
  std::string text = "rpm,y\n";
  for (int row = 0; row < 200; ++row)
    text += fmt::format("{},{}\n", row < 150 ? 1500 : 1510, row % 7);
  const Data without = load({{"a.csv", text}});
  EXPECT_EQ(without.summary["notes"][0], "Inputs: y.");
  EXPECT_EQ(without.summary["notes"][1], "Left out, as they never change in training: rpm.");
  const Recordings test =
      Recordings::unpack(load({{"a.csv", text}}, {{"outputs", {"y", "rpm"}}}).test);
  const auto last_row = std::span(test.scored.at(0).inputs).last(test.columns.graph_inputs());
  EXPECT_NEAR(last_row[1], 0, 1e-9);
  EXPECT_NEAR(test.columns.unscaled(1, 0, last_row), 1510, 1e-3);
}

TEST_F(SeriesFiles, OnlyColumnsWhoseChangesFloatsCannotHoldAskForDoubles) {
  const auto has_doubles = [&](double level, double step, const char* output) -> bool {
    Random random(1);
    std::string text = "x,y\n";
    for (int row = 0; row < 300; ++row)
      text += fmt::format("{},{}\n", level += step * random.normal(), random.normal());
    return load({{"a.csv", text}}, {{"outputs", output}}).summary["training_files"]["doubles"];
  };
  for (const char* output : {"x", "y"}) {
    EXPECT_TRUE(has_doubles(1e7, 0.03, output));
    EXPECT_TRUE(has_doubles(52.52, 1e-5, output));
    EXPECT_FALSE(has_doubles(101'325, 5, output));
    EXPECT_FALSE(has_doubles(20, 0.01, output));
  }
}

TEST_F(SeriesFiles, PeriodsAreFoundWhereThereAreSomeAndTheValueOfOneAgoIsABaseline) {
  const auto log_of = [&](int rows, int seconds, const std::function<double(int)>& value) {
    std::string text = "time,y\n";
    for (int row = 0; row < rows; ++row)
      text += fmt::format("{},{}\n", 1'700'000'000 + seconds * row, value(row));
    return load({{"a.csv", text}}, {{"horizon", 3}});
  };
  const auto notes = [](const Data& data) { return to_text(data.summary["notes"]); };
  using testing::HasSubstr;
  Random random(1);
  std::vector<double> pattern(37);
  random.add_noise(pattern, 1);
  const Data odd = log_of(
      1500, 1, [&](int row) { return 0.01 * row + pattern[row % 37] + 0.1 * random.normal(); });
  EXPECT_THAT(notes(odd), HasSubstr("Periods: 37 rows of y."));
  EXPECT_NEAR(Recordings::unpack(odd.test).baselines["seasonal_mse"], 0.37 * 0.37 + 2 * 0.01, 0.02);
  EXPECT_LT(Recordings::unpack(odd.test).baselines["lagged_linear_mse"], 0.02);
  EXPECT_EQ(odd.summary["columns"]["clock"], false);

  const Data office = log_of(1500, 3600, [&](int row) {
    return (row % 24 < 9 && row / 24 % 7 < 5 ? 1 : 0) + 0.1 * random.normal();
  });
  EXPECT_THAT(notes(office), HasSubstr("Periods: 24 rows (a day) and 168 rows (a week) of y."));
  EXPECT_EQ(office.summary["columns"]["clock"], true);

  double level = 0;
  double speed = 0;
  EXPECT_THAT(notes(log_of(1500, 1, [&](int) { return level += random.normal(); })),
              HasSubstr("No period"));
  EXPECT_THAT(notes(log_of(1500, 1, [&](int) { return level += speed += random.normal(); })),
              HasSubstr("No period"));
}

TEST(Training, AGainThatOnlyValidationShowsEarnsNoFitness) {
  const auto recording = [](float target) {
    return Recording{.name = "a",
                     .rows = 100,
                     .inputs = std::vector(200, 0.0F),
                     .targets = std::vector(100, target)};
  };
  const auto fitness_with = [&](float training_target) {
    const Recordings recordings{
        .columns = {.inputs = {{"a"}}, .outputs = {{"a"}}, .derived = {{"baseline", {}}}},
        .training = {recording(training_target)},
        .scored = {recording(2)}};
    Random random(1);
    Graph graph = first_graph(2, 1, random);
    graph.set_weights({1, 0, 1});  // It adds 1 to the baseline of 0.
    return Trainer(recordings).train(graph, {}, random).fitness;
  };
  EXPECT_EQ(fitness_with(2), -1);
  EXPECT_EQ(fitness_with(-2), -4);
}

TEST(Verdict, IsAgainstTheBestBaselineAndNeedsTheWholePairedInterval) {
  Json metrics{
      {"mse", 2.0}, {"persistence_mse", 1.0}, {"linear_mse", 4.0}, {"lagged_linear_mse", 3.0}};
  EXPECT_THAT(shortfall_on("it", metrics),
              testing::Optional(testing::HasSubstr("not beat persistence")));

  // The errors vary a hundred times as much as the two differ.
  Random random(1);
  SquaredErrors baseline(3000);
  SquaredErrors better(3000);
  SquaredErrors lucky(3000);
  for (std::size_t row = 0; row < baseline.size(); ++row) {
    baseline[row] = random.uniform(1, 11);
    better[row] = baseline[row] - 0.01 + 0.01 * random.normal();
    lucky[row] = baseline[row] - (row < 100 ? 0.3 : 0);
  }
  metrics["mse"] = 0.99;
  metrics.update(gain_metrics(better, baseline));
  EXPECT_EQ(shortfall_on("it", metrics), std::nullopt);
  metrics.update(gain_metrics(lucky, baseline));
  EXPECT_THAT(shortfall_on("it", metrics),
              testing::Optional(testing::HasSubstr("not clearly beat")));
}

TEST_F(SeriesFiles, TrainingLowersTheErrorAndGivesTheWeightsOfTheBestEpoch) {
  const Recordings recordings = Recordings::unpack(load({{"a.csv", table(300)}}).training);
  Random random(5);
  const Graph graph = first_graph(static_cast<int>(recordings.columns.graph_inputs()), 1, random);
  const Trainer trainer(recordings);
  const double untrained = trainer.train(graph, {}, random).metrics["mse"];
  const Outcome outcome = trainer.train(graph, {.epochs = 60, .learning_rate = 0.1}, random);
  const double best = std::ranges::min(outcome.curves["quality"].get<std::vector<double>>());
  EXPECT_LT(best, untrained / 100);
  EXPECT_EQ(outcome.fitness, -best);
  EXPECT_NEAR(score(Graph::from(Json::parse(outcome.genome_text.value_or(""))), recordings)["mse"],
              best, 1e-3 * best);
}

}  // namespace
}  // namespace brood::series
