#include "producer/study/study.hpp"

#include <span>
#include <sstream>

#include "common/blob_file.hpp"
#include "producer/api/changes.hpp"
#include "producer/open/open.hpp"
#include "producer/store/reader.hpp"
#include "tasks/contract/coevolution/teams_payload.hpp"
#include "tasks/control/prey_capture/prey_capture.hpp"
#include "tests/errors.hpp"

namespace brood::producer {
namespace {

class StudyTest : public testing::Test {
 protected:
  /// Drops the study without saving it, as a kill would, and opens it again.
  void open(std::int64_t evaluations) {
    study.reset();
    study = std::make_unique<Study>(open_study({.problem = Choice{.name = "summation"},
                                                .stop = {.evaluations = evaluations},
                                                .seed = 1,
                                                .out = folder.path()}));
  }
  void end(const wire::TaskSpec& task, wire::State state, const std::string& outcome) const {
    study->finish_task(task.key, {.id = "", .type = "", .state = state, .outcome = outcome},
                       nullptr);
  }
  void answer(const wire::TaskSpec& task) const {
    const std::size_t size = Json::parse(task.payload)["candidates"].size();
    end(task, wire::State::done,
        to_text({{"outcomes", Json::array_t(size, Json{{"fitness", 1}})}, {"seconds", 0}}));
  }

  TemporaryFolder folder;
  std::unique_ptr<Study> study;
};

TEST_F(StudyTest, KeepsAsManyTasksInFlightAsThereAreSlots) {
  open(100);
  const auto tasks = study->next_tasks(3);
  EXPECT_EQ(tasks.size(), 3);
  EXPECT_EQ(study->next_tasks(3).size(), 0);
  EXPECT_EQ(study->next_tasks(8).size(), 5);
  answer(tasks[0]);
  EXPECT_EQ(study->next_tasks(2).size(), 0);
  study->set_paused(true);
  EXPECT_EQ(study->next_tasks(20).size(), 0);
}

TEST_F(StudyTest, AResumeSubmitsTheSameTasksUnlessTheyWereCancelled) {
  open(100);
  const auto before = study->next_tasks(2);
  open(100);
  const auto again = study->next_tasks(2);
  EXPECT_EQ(wire::write_all(again), wire::write_all(before));
  end(again[0], wire::State::cancelled, "");
  const wire::TaskSpec renewed = study->next_tasks(2).at(0);
  EXPECT_NE(renewed.key, before[0].key);
  EXPECT_EQ(renewed.payload, before[0].payload);
  EXPECT_EQ(study->status().tally.evaluations, 0);
}

TEST_F(StudyTest, AFailedTaskOrASenselessResultIsAFailureAndNoNumber) {
  open(4);
  const auto tasks = study->next_tasks(9);
  end(tasks.at(0), wire::State::done, R"({"outcomes":[{"fitness":NaN}]})");
  end(tasks.at(1), wire::State::done, R"({"outcomes":[]})");
  end(tasks.at(2), wire::State::done, "7");
  end(tasks.at(3), wire::State::failed, "it crashed");
  study->save();
  StudyReader reader({folder.path()});
  EXPECT_EQ(reader.tally().failed, 4);
  EXPECT_FALSE(reader.tally().best);
  EXPECT_EQ(reader.last_error(), "it crashed");
}

TEST_F(StudyTest, TheCountIsExactThroughKillsAndChangingBudgets) {
  Random random(5);
  std::size_t largest_batch = 0;
  for (std::int64_t budget = 400; budget <= 4000; budget += 400) {
    open(budget + 300);
    for (std::vector<wire::TaskSpec> out; !study->status().finished; out.pop_back()) {
      std::ranges::copy(study->next_tasks(3), std::back_inserter(out));
      if (study->status().tally.evaluations + study->status().in_flight > budget ||
          random.chance(0.02)) {
        open(budget);
        out = study->next_tasks(3);
      }
      if (out.empty()) break;
      random.shuffle(out);
      largest_batch = std::max(largest_batch, Json::parse(out.back().payload)["candidates"].size());
      answer(out.back());
      if (random.chance(0.2)) study->save();
    }
    study->save();
    StudyReader reader({folder.path()});
    ASSERT_EQ(reader.tally().evaluations, budget);
    ASSERT_EQ(reader.database().integer("SELECT count(DISTINCT evaluation) FROM individuals"),
              budget);
  }
  EXPECT_GT(largest_batch, 10);
}

TEST_F(StudyTest, ItsSavedStatusIsWhatTheFolderHoldsAndNeverGoesBack) {
  open(2000);
  Random random(7);
  std::vector<wire::TaskSpec> out;
  Tally last;
  while (!study->status().finished) {
    if (out.empty() || random.chance(0.5)) {
      std::ranges::copy(study->next_tasks(3), std::back_inserter(out));
    } else {
      answer(out.back());
      out.pop_back();
    }
    if (random.chance(0.05)) study->save();
    const Tally saved = study->saved_status().tally;
    const Tally stored = StudyReader({folder.path()}).tally();
    ASSERT_EQ(saved.evaluations, stored.evaluations);
    ASSERT_EQ(saved.best.has_value(), stored.best.has_value());
    ASSERT_GE(saved.seconds, std::exchange(last, saved).seconds);
  }
}

TEST_F(StudyTest, APauseShowsAtOnceAndSavesWhatCameBeforeIt) {
  open(100);
  answer(study->next_tasks(1).at(0));
  study->set_paused(true);
  EXPECT_TRUE(study->saved_status().paused);
  EXPECT_EQ(StudyReader({folder.path()}).tally().evaluations, 1);
}

TEST_F(StudyTest, TeamsGiveTheSameStudyAsTheirGenomesThroughKills) {
  Evaluations evaluations;
  add_evaluation(evaluations, prey::problem_kind(), prey::evaluation());
  constexpr int budget = 3700;
  Random random(3);
  const auto run = [&](const std::string& name, double share_of_teams) {
    const StudyRequest request{
        .problem = Choice{.name = "prey_capture", .settings = {{"predators", 1}, {"hidden", 1}}},
        .stop = {.evaluations = budget},
        .seed = 1,
        .out = folder.path() / name};
    for (study.reset(); !study || !study->status().finished;) {
      if (share_of_teams > 0 && random.chance(0.1)) study.reset();
      if (!study) study = std::make_unique<Study>(open_study(request));
      auto tasks = study->next_tasks(3);
      random.shuffle(tasks);
      for (const wire::TaskSpec& task : tasks) {
        const std::string payload =
            random.chance(share_of_teams)
                ? task.payload
                : control::with_teams_assembled(task.payload, study->folder().pools());
        std::stringstream in(to_text({{"type", task.type},
                                      {"payload", Json::parse(payload)},
                                      {"blobs", study->folder().pools()}}));
        std::stringstream out;
        serve(evaluations, in, out);
        study->finish_task(task.key,
                           {.id = "",
                            .type = task.type,
                            .state = wire::State::done,
                            .outcome = to_text(Json::parse(out).at("result"))},
                           nullptr);
        if (random.chance(0.2)) study->save();
      }
    }
    study->save();
    return StudyReader({request.out});
  };
  StudyReader genomes = run("genomes", 0);
  StudyReader mixed = run("mixed", 0.8);
  EXPECT_LT(mixed.database().integer("SELECT count(*) FROM details"), budget * 3 / 4);
  EXPECT_FALSE(fs::is_empty(mixed.folder().pools()));
  const Roles roles = mixed.definition().make_roles();
  Assignment assignment{
      .settings = roles.main().settings, .data = {}, .keep = {}, .latency_ms = {}, .outbox = {}};
  for (IndividualId id = budget; id > 0; id -= 37) {
    const Genome genome = mixed.genome(id).value_or(Genome());
    ASSERT_EQ(genome, genomes.genome(id).value_or(Genome())) << id;
    ASSERT_EQ(mixed.outcome(id).value_or(Outcome{}).to_json(),
              evaluations.at("prey_capture").candidate(genome, 0, assignment).to_json());
  }
  EXPECT_FALSE(mixed.genome(budget + 1));
  EXPECT_FALSE(mixed.outcome(budget + 1));
}

TEST_F(StudyTest, ATaskThatHoldsAGenerationUpGoesToAnIdleSlotOnce) {
  study = std::make_unique<Study>(open_study(
      {.problem = Choice::from(R"({"name":"command","parameters":{"x":{"type":"flag"}}})"_json, ""),
       .out = folder.path()}));
  const Time sent = Clock::now();
  const auto generation = study->next_tasks(9);
  ASSERT_EQ(generation.size(), 4);
  for (int i = 1; i < 4; ++i) end(generation[i], wire::State::done, "1");
  EXPECT_TRUE(study->next_tasks(9).empty());
  EXPECT_TRUE(study->overdue_tasks(sent + std::chrono::milliseconds(1900)).empty());
  const Time later = Clock::now() + std::chrono::hours(1);
  EXPECT_EQ(wire::write_all(study->overdue_tasks(later)),
            wire::write_all<wire::TaskSpec>({generation[0]}));
  EXPECT_TRUE(study->overdue_tasks(later).empty());
}

TEST_F(StudyTest, ItGivesUpOnlyOnceItsFirstCandidatesHaveAllFailed) {
  for (const bool slow_one_succeeds : {false, true}) {
    open(10'000);
    const auto tasks = study->next_tasks(Progress::failures_to_give_up + 10);
    for (const wire::TaskSpec& task : std::span(tasks).subspan(1))
      end(task, wire::State::failed, "it crashed");
    EXPECT_FALSE(study->status().finished);
    slow_one_succeeds ? answer(tasks[0]) : end(tasks[0], wire::State::failed, "it crashed");
    EXPECT_EQ(study->status().gave_up, !slow_one_succeeds);
    study->save();
  }
}

TEST_F(StudyTest, NoMoreTasksAreInFlightThanARouterReportsAtOnce) {
  open(100'000);
  EXPECT_EQ(study->next_tasks(3 * wire::max_batch).size(), wire::max_batch);
}

TEST_F(StudyTest, ADamagedShardIsRefusedByName) {
  const StudyFolder place{folder.path()};
  Definition definition{.problem = {.name = "summation"}, .algorithm = {.name = "random"}};
  fs::create_directory(place.shards());
  definition.training_shards = {write_blob(place.shards(), "training")};
  definition.test_shards = {write_blob(place.shards(), "test")};
  definition = Definition::from(definition.to_json());
  StudyWriter(place, definition).commit({}, {}, nullptr, Json::object());

  open(1);
  EXPECT_EQ(study->next_tasks(1).at(0).blobs, definition.training_shards);
  write_file(place.shards() / definition.test_shards[0], std::string(4, '\0'));
  EXPECT_ERROR(open(1), Error, definition.test_shards[0] + " is damaged");
  EXPECT_EQ(StudyReader(place).training_data().shards, place.shards());
}

TEST_F(StudyTest, ASecondProducerIsRefused) {
  open(1);
  EXPECT_ERROR(open_study({.out = folder.path()}), Error, "another brood is working on");
}

TEST_F(StudyTest, AResumeWithoutStopConditionsKeepsThoseThatAreNotMet) {
  const auto resumed_with = [&](const StopConditions& stop) {
    study.reset();
    study = std::make_unique<Study>(
        open_study({.problem = Choice{.name = "summation"}, .stop = stop, .out = folder.path()}));
    return study->status().tally.stop.to_json();
  };
  const Json all = resumed_with({.minutes = 5, .evaluations = 1, .fitness = 1});
  EXPECT_EQ(resumed_with({}), all);
  answer(study->next_tasks(1).at(0));
  study->save();
  EXPECT_EQ(resumed_with({}), StopConditions{.minutes = 5}.to_json());
  EXPECT_EQ(resumed_with({.evaluations = 9}), StopConditions{.evaluations = 9}.to_json());
}

TEST(ModelStore, KeepsTheFittestAndTheParetoFrontAndNothingElse) {
  Random random(2);
  ModelStore store;
  std::vector<Kept> all;
  for (IndividualId id = 1; id <= 300; ++id) {
    const Tradeoff point{.quality = random.uniform(), .cost = random.uniform()};
    all.push_back({.id = id, .fitness = point.quality, .tradeoff = point});
    if (store.rule().wants({.fitness = point.quality, .tradeoff = point})) store.add(all.back());
  }
  for (const Kept& one : all) {
    const auto fitter =
        std::ranges::count_if(all, [&](const Kept& other) { return other.fitness > one.fitness; });
    const auto as_good = std::ranges::count_if(
        all, [&](const Kept& other) { return other.tradeoff->as_good_as(*one.tradeoff); });
    EXPECT_EQ(store.has(one.id), fitter < 5 || as_good == 1) << one.id;
  }
}

TEST(Changes, OneNewLayerIsOneChange) {
  EXPECT_EQ(changes_between(R"({"layers":[{"n":1},{"n":2}],"rate":1})"_json,
                            R"({"layers":[{"n":0},{"n":1},{"n":2}],"rate":2})"_json),
            R"([{"gene":"layers[0]","to":{"n":0}},{"gene":"rate","from":1,"to":2}])"_json);
}

}  // namespace
}  // namespace brood::producer
