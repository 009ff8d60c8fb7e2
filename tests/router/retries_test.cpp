#include "router/retries.hpp"

#include <gmock/gmock.h>

#include "router/sqlite/queue.hpp"

namespace brood::router {
namespace {

/// A queue, and workers of one slot each that run its tasks on a fake clock.
class SimulatedLab {
 public:
  /// Whether the worker fails the task with that number.
  using Fails = std::function<bool(std::int64_t task)>;

  explicit SimulatedLab(std::uint64_t seed) : random(seed) {}

  void join(const std::string& id, Fails fails) {
    workers_[id].offer = {.id = id, .name = id, .version = "", .types = {"a"}, .has = {}};
    slots_[id].fails = std::move(fails);
  }
  void join_sound(const std::string& id) {
    join(id, [](std::int64_t) { return false; });
  }
  void join_broken(const std::string& id) {
    join(id, [](std::int64_t) { return true; });
  }
  void leave(const std::string& id) {
    workers_.erase(id);
    slots_.erase(id);
  }

  TaskId submit(int max_attempts = 3) {
    const TaskId id{++submitted_};
    const wire::TaskSpec spec{.type = "a", .payload = "0", .max_attempts = max_attempts};
    queue.add({.id = id, .spec = std::make_shared<wire::TaskSpec>(spec)}, now_);
    return id;
  }

  /// Submits `count` tasks, with `in_flight` unfinished at a time, and runs until all have ended.
  void run(int count, int in_flight, int max_attempts = 3) {
    for (int step = 0; count > 0 || unfinished() > 0; ++step) {
      ASSERT_LT(step, 100'000) << "it is stuck";
      for (; count > 0 && unfinished() < in_flight; --count) submit(max_attempts);
      tick();
    }
  }

  /// A failure takes a tick, and a success about five.
  void tick() {
    now_ = after(now_, Seconds(0.1));
    for (auto& [id, slot] : slots_) {
      if (slot.lease) {
        const bool fails = slot.will_fail;
        if (!fails && !random.chance(0.2)) continue;
        queue.report({text_of(*slot.lease),
                      fails ? wire::Report::Kind::error : wire::Report::Kind::result, id},
                     now_);
        slot.lease.reset();
      }
      if (const Task* task = queue.take(workers_[id].offer, now_)) {
        slot.lease = task->lease();
        slot.will_fail = slot.fails(static_cast<std::int64_t>(task->id));
        runs[task->id].push_back(id);
      }
    }
    queue.expire(now_);
    queue.plan_retries();
  }

  int count(wire::State state) const {
    int tasks = 0;
    for (std::int64_t id = 1; id <= submitted_; ++id)
      tasks += queue.find(TaskId{id})->state == state ? 1 : 0;
    return tasks;
  }
  WorkerIds set_aside() const {
    WorkerIds ids;
    for (const auto& entry : health.set_aside()) ids.push_back(entry.worker);
    return ids;
  }

 private:
  struct Slot {
    Fails fails;
    std::optional<LeaseId> lease;
    bool will_fail = false;
  };

  int unfinished() const {
    std::size_t tasks = queue.running().size();
    for (const auto& [key, waiting] : queue.waiting()) tasks += waiting.size();
    return static_cast<int>(tasks);
  }

  Workers workers_;
  std::map<std::string, Slot> slots_;
  Time now_;
  std::int64_t submitted_ = 0;

 public:
  Random random;
  WorkerHealth health;
  Queue queue{{}, Random(1), workers_, health};
  std::map<TaskId, WorkerIds> runs;
};

TEST(Retries, BrokenWorkersLoseNoTaskAndAreSetAside) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SimulatedLab lab(seed);
    const int broken = seed % 2 == 0 ? 1 : 9;
    const int in_flight = std::array{1, 11, 200}.at(seed % 3);
    lab.join_sound("sound");
    for (int i = 0; i < broken; ++i) lab.join_broken(std::to_string(i));
    lab.run(200, in_flight, /*max_attempts=*/seed < 12 ? 3 : 1);
    EXPECT_EQ(lab.count(wire::State::done), 200) << seed;
    EXPECT_THAT(lab.set_aside(), testing::Not(testing::Contains("sound"))) << seed;
    EXPECT_EQ(lab.set_aside().size(), broken) << seed;
    EXPECT_EQ(lab.queue.find(TaskId{200})->attempts, 1) << seed;
  }
}

TEST(Retries, WorkersThatBreakTogetherLoseNoTaskAndComeBackOnceMended) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SimulatedLab lab(seed);
    bool are_broken = false;
    for (int i = 0; i < 9; ++i) lab.join(std::to_string(i), [&](auto) { return are_broken; });
    lab.join_sound("sound");
    lab.run(400, 11);
    are_broken = true;
    lab.run(200, seed % 2 == 0 ? 1 : 11);
    EXPECT_EQ(lab.count(wire::State::done), 600) << seed;
    EXPECT_EQ(lab.set_aside().size(), 9) << seed;
    are_broken = false;
    lab.run(1500, 11);
    EXPECT_THAT(lab.set_aside(), testing::IsEmpty()) << seed;
  }
}

TEST(Retries, ATaskThatFailsEverywhereFailsAndBlamesNobody) {
  for (const int workers : {1, 2, 10}) {
    for (const int period : {1, 2, 10}) {
      SimulatedLab lab(workers + period);
      for (int i = 0; i < workers; ++i)
        lab.join(std::to_string(i), [&](std::int64_t task) { return task % period == 0; });
      lab.run(200, workers + 1);
      EXPECT_EQ(lab.count(wire::State::failed), 200 / period);
      EXPECT_EQ(lab.queue.find(TaskId{100})->attempts, 3);
      EXPECT_THAT(lab.set_aside(), testing::IsEmpty());
    }
  }
}

TEST(Retries, FailuresByChanceSeldomSetAWorkerAside) {
  SimulatedLab lab(1);
  for (int i = 0; i < 4; ++i)
    lab.join(std::to_string(i), [&](auto) { return lab.random.chance(0.3); });
  int rounds_with_blame = 0;
  for (int round = 0; round < 100; ++round) {
    lab.run(20, 5);
    rounds_with_blame += lab.set_aside().empty() ? 0 : 1;
  }
  EXPECT_LE(rounds_with_blame, 10);
}

TEST(Retries, AWorkerThatFailsHalfOfItsTasksIsSetAside) {
  SimulatedLab lab(1);
  lab.join_sound("sound");
  lab.join("flaky", [&](auto) { return lab.random.chance(0.5); });
  for (int round = 0; round < 100 && lab.set_aside().empty(); ++round) lab.run(2, 2);
  EXPECT_THAT(lab.set_aside(), testing::ElementsAre("flaky"));
  EXPECT_EQ(lab.count(wire::State::failed), 0);
}

TEST(Retries, TwoWorkersTakeTurnsAtATask) {
  SimulatedLab lab(1);
  lab.join_broken("a");
  lab.join_broken("b");
  lab.run(1, 1, /*max_attempts=*/4);
  EXPECT_THAT(lab.runs[TaskId{1}], testing::ElementsAre("a", "b", "a", "b"));
}

TEST(Retries, ATaskStopsWaitingForAWorkerThatLeaves) {
  Workers workers;
  WorkerHealth health;
  Queue queue({}, Random(1), workers, health);
  for (const char* id : {"here", "gone"})
    workers[id].offer = {.id = id, .name = id, .version = "", .types = {"a"}, .has = {}};
  const wire::TaskSpec spec{.type = "a", .payload = "0"};
  queue.add({.id = TaskId{1}, .spec = std::make_shared<wire::TaskSpec>(spec)}, {});
  queue.report({text_of(queue.take(workers["here"].offer, {})->lease()), wire::Report::Kind::error},
               {});
  queue.plan_retries();
  EXPECT_EQ(queue.take(workers["here"].offer, {}), nullptr);
  workers.erase("gone");
  queue.plan_retries();
  EXPECT_NE(queue.take(workers["here"].offer, {}), nullptr);
}

TEST(Retries, WithOnlyAWorkerThatIsSetAsideTasksWaitAndItsProbesAreFew) {
  SimulatedLab lab(1);
  lab.join_sound("sound");
  lab.join_broken("broken");
  lab.run(50, 3);
  lab.leave("sound");
  const TaskId id = lab.submit();
  for (int tick = 0; tick < 6000; ++tick) lab.tick();
  EXPECT_FALSE(has_ended(lab.queue.find(id)->state));
  EXPECT_EQ(lab.queue.find(id)->attempts, 0);
  EXPECT_THAT(lab.runs[id].size(), testing::AllOf(testing::Ge(9), testing::Le(13)));
}

}  // namespace
}  // namespace brood::router
