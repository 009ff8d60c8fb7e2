#include "router/sqlite/queue.hpp"

#include <gmock/gmock.h>

#include <set>

namespace brood::router {
namespace {

using Kind = wire::Report::Kind;
using wire::State;

class QueueTest : public testing::Test {
 protected:
  TaskId add(wire::TaskSpec spec = {.type = "a", .payload = "0"}) {
    const TaskId id{++last_id};
    queue.add({.id = id, .spec = std::make_shared<wire::TaskSpec>(std::move(spec))}, now);
    return id;
  }
  /// A lease on no task if none waits.
  LeaseId take(std::vector<std::string> types = {"a"}, wire::Resources has = {}) {
    const Task* task = queue.take(
        {.id = "w", .name = "w", .version = "", .types = std::move(types), .has = std::move(has)},
        now);
    return task == nullptr ? LeaseId{} : task->lease();
  }
  void pass(double seconds) { queue.expire(now = after(now, Seconds(seconds))); }
  const Task& task(TaskId id) const { return *queue.find(id); }

  bool report(LeaseId lease, Kind kind, std::string text) {
    return queue.report({text_of(lease), kind, std::move(text)}, now);
  }

  Workers workers;
  WorkerHealth health;
  Queue queue{{.heartbeat_timeout = Seconds(10), .max_lost_leases = 3}, Random(1), workers, health};
  Time now;
  std::int64_t last_id = 0;
};

TEST_F(QueueTest, ASilentWorkersTaskGoesToTheTailAndItsLateAnswersChangeNothing) {
  const TaskId first = add();
  const TaskId second = add();
  const LeaseId lost = take();
  pass(11);
  EXPECT_EQ(take().task, second);
  const LeaseId fresh = take();
  EXPECT_EQ(fresh.task, first);
  EXPECT_FALSE(queue.heartbeat(lost, now));
  EXPECT_FALSE(report(lost, Kind::result, "1"));
  EXPECT_TRUE(report(fresh, Kind::result, "2"));
  EXPECT_EQ(task(first).outcome, "2");
  EXPECT_EQ(task(first).attempts, 1);
}

TEST_F(QueueTest, HeartbeatsKeepALeaseForAnyTime) {
  add();
  const LeaseId lease = take();
  for (int beat = 0; beat < 100; ++beat) {
    pass(9);
    ASSERT_TRUE(queue.heartbeat(lease, now));
  }
  EXPECT_EQ(take().task, TaskId{});
}

TEST_F(QueueTest, ErrorsUseUpAttemptsAndHandingBackDoesNot) {
  const TaskId id = add();
  for (int i = 0; i < 20; ++i) report(take(), Kind::hand_back, "");
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(report(take(), Kind::error, "it broke"));
  EXPECT_EQ(task(id).state, State::failed);
  EXPECT_THAT(task(id).outcome, testing::HasSubstr("it broke"));
}

TEST_F(QueueTest, ATaskThatKillsItsWorkersFailsInTheEnd) {
  const TaskId id = add();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(take().task, id);
    pass(11);
  }
  EXPECT_EQ(task(id).state, State::failed);
  EXPECT_EQ(task(id).attempts, 0);
}

TEST_F(QueueTest, ATimeoutEndsALeaseWhoseHeartbeatsGoOn) {
  const TaskId id = add({.type = "a", .payload = "0", .max_attempts = 1, .timeout = Seconds(5)});
  const LeaseId lease = take();
  pass(4);
  queue.heartbeat(lease, now);
  pass(4);
  EXPECT_EQ(task(id).state, State::failed);
}

TEST_F(QueueTest, ATaskThatNeedsMoreHoldsUpNoOther) {
  const TaskId large = add({.type = "a", .payload = "0", .needs = {.gpu = true}});
  const TaskId small = add();
  EXPECT_EQ(take().task, small);
  EXPECT_EQ(take().task, TaskId{});
  EXPECT_EQ(take({"a"}, {.gpu = true}).task, large);
}

TEST_F(QueueTest, ALongQueueDoesNotStarveAnotherType) {
  for (int i = 0; i < 1000; ++i) add();
  const TaskId other = add({.type = "b", .payload = "0"});
  for (int i = 0; i < 20; ++i) take({"a", "b"});
  EXPECT_EQ(task(other).state, State::running);
}

TEST_F(QueueTest, GroupsShareTheSlotsHoweverManyTasksTheyQueue) {
  for (int i = 0; i < 1000; ++i) add({.type = "a", .payload = "0", .group = "large"});
  for (int i = 0; i < 10; ++i) add({.type = "a", .payload = "0", .group = "small"});
  std::map<std::string, int> running;
  for (int i = 0; i < 8; ++i) ++running[task(take().task).spec->group];
  EXPECT_EQ(running["small"], 4);
}

TEST_F(QueueTest, UnderRandomUseEveryTaskEndsOnceAndStaysSo) {
  Random random(7);
  std::vector<LeaseId> leases{{}};
  std::map<TaskId, std::pair<State, std::string>> ends;
  const auto check_changes = [&] {
    for (const TaskId id : queue.take_changes()) {
      const std::pair end(task(id).state, task(id).outcome);
      if (has_ended(end.first)) ends.try_emplace(id, end);
      ASSERT_EQ(ends.contains(id) ? ends.at(id) : end, end);
      ASSERT_LE(task(id).attempts, task(id).spec->max_attempts);
    }
  };
  for (int step = 0; step < 20'000; ++step) {
    const LeaseId lease =
        leases[leases.size() - 1 - random.below(std::min<std::size_t>(leases.size(), 12))];
    const Task* leased = queue.find(lease.task);
    const bool holds =
        leased != nullptr && leased->state == State::running && leased->nonce == lease.nonce;
    const wire::Resources has{.cores = random.between(0, 2)};
    switch (random.below(8)) {
      case 0:
        add({.type = random.chance(0.5) ? "a" : "b",
             .payload = "0",
             .max_attempts = random.between(1, 3),
             .needs = has});
        break;
      case 1:
      case 2:
        if (const LeaseId fresh = take({"a", "b"}, has); fresh.task != TaskId{}) {
          ASSERT_FALSE(ends.contains(fresh.task));
          ASSERT_TRUE(has.covers(task(fresh.task).spec->needs));
          leases.push_back(fresh);
        }
        break;
      case 3:
        ASSERT_EQ(queue.heartbeat(lease, now), holds);
        break;
      case 4:
        pass(random.uniform(0, 4));
        break;
      case 5:
        if (random.chance(0.2)) queue.cancel(TaskId{random.between(0, static_cast<int>(last_id))});
        break;
      default:
        ASSERT_EQ(report(lease, static_cast<Kind>(random.below(3)), std::to_string(step)), holds);
    }
    check_changes();
  }
  pass(100);
  while (report(take({"a", "b"}, {.cores = 2}), Kind::result, "0")) check_changes();
  check_changes();
  EXPECT_EQ(std::ssize(ends), last_id);
  EXPECT_TRUE(queue.running().empty());
  std::set<State> seen;
  for (const auto& [id, end] : ends) seen.insert(end.first);
  EXPECT_EQ(seen.size(), 3);
}

}  // namespace
}  // namespace brood::router
