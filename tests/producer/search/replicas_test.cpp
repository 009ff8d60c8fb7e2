#include "producer/search/replicas.hpp"

#include <gmock/gmock.h>

#include "common/random.hpp"

namespace brood::producer {
namespace {

using std::chrono::milliseconds;
constexpr Seconds round_length{2};

Time at(int ms) { return Time() + std::chrono::hours(1) + milliseconds(ms); }
Learned one_sample() { return {.change = {}, .samples = 1}; }

TEST(Replicas, OneThatJoinsLateEndsWithTheOthers) {
  Replicas replicas;
  replicas.add("first", "start", round_length, at(0));
  EXPECT_EQ(replicas.time_for_another(round_length, at(500)), Seconds(1.5));
  EXPECT_FALSE(replicas.time_for_another(round_length, at(1900)));
}

TEST(Replicas, AFrozenOneHoldsItsRoundUpForAMomentAndIsThenCancelled) {
  Replicas replicas;
  replicas.add("frozen", "0", round_length, at(0));
  int now = 0;
  for (int round = 0; round <= Replicas::most_missed_merges; ++round) {
    replicas.add("sound", std::to_string(round), round_length, at(now));
    replicas.end("sound", one_sample(), at(now += 2000));
    if (round == 0) {
      EXPECT_TRUE(replicas.close_round(at(now)).empty());
      now += 600;
    }
    EXPECT_EQ(replicas.close_round(at(now)).size(), 1);
  }
  EXPECT_EQ(replicas.busy(at(now)), 0);
  Leftovers leftovers;
  replicas.take_leftovers(leftovers);
  EXPECT_THAT(leftovers.task_keys, testing::ElementsAre("frozen"));
  EXPECT_THAT(leftovers.blobs, testing::ElementsAre("1", "2"));
}

/// Tasks wait in a queue for random times, as when studies share a router, and some are lost.
TEST(Replicas, EveryChangeIsMergedAtMostOnceAndEveryCheckpointIsDroppedOnce) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const int slots = random.between(1, 12);
    Replicas replicas;
    std::multimap<int, std::string> running;  // By when they end.
    Leftovers leftovers;
    std::set<std::string> checkpoints;
    std::size_t sent = 0;
    std::size_t came_back = 0;
    std::size_t merged = 0;
    std::size_t rounds = 0;
    for (int now = 0; now < 200'000 || !running.empty(); now += 100) {
      for (; !running.empty() && running.begin()->first <= now; running.erase(running.begin())) {
        const bool is_lost = random.chance(0.05);
        came_back += is_lost ? 0 : 1;
        replicas.end(running.begin()->second, is_lost ? std::nullopt : std::optional(one_sample()),
                     at(now));
      }
      const std::size_t changes = replicas.close_round(at(now)).size();
      merged += changes;
      rounds += changes > 0 ? 1 : 0;
      while (now < 200'000 && replicas.busy(at(now)) < slots) {
        const auto time = replicas.time_for_another(round_length, at(now));
        if (!time) break;
        const std::string key = std::to_string(sent++);
        replicas.add(key, std::to_string(rounds), *time, at(now));
        checkpoints.insert(std::to_string(rounds));
        const int queued = random.chance(0.3) ? random.between(0, 2500) : 0;
        running.emplace(now + queued + static_cast<int>(1000 * time->count()), key);
      }
      replicas.take_leftovers(leftovers);
    }
    EXPECT_LE(merged, came_back);
    EXPECT_GE(merged, came_back * 95 / 100);
    EXPECT_GT(rounds, 50);
    replicas.give_up();
    replicas.take_leftovers(leftovers);
    EXPECT_THAT(leftovers.blobs, testing::UnorderedElementsAreArray(checkpoints));
  }
}

}  // namespace
}  // namespace brood::producer
