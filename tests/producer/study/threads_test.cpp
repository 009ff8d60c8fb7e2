// Also built alone under ThreadSanitizer, as brood-thread-tests.
#include <gtest/gtest.h>

#include <thread>

#include "common/crypto.hpp"
#include "producer/open/open.hpp"
#include "producer/study/study.hpp"

namespace brood::producer {
namespace {

/// Each outcome is the best so far and has a model, so the loop always downloads without the lock.
void run_tasks(Study& study) {
  const Fetch fetch = [](const std::string&, const fs::path& file) {
    write_file(file, "model");
    return true;
  };
  for (int fitness = 0; !study.status().finished; std::this_thread::yield()) {
    for (const wire::TaskSpec& task : study.next_tasks(3)) {
      Json outcomes = Json::array();
      for (std::size_t left = Json::parse(task.payload)["candidates"].size(); left > 0; --left)
        outcomes.push_back({{"fitness", ++fitness}, {"files", {{"model", sha256("model")}}}});
      study.finish_task(task.key,
                        {.id = "",
                         .type = task.type,
                         .state = wire::State::done,
                         .outcome = to_text({{"outcomes", outcomes}})},
                        fetch);
    }
  }
}

TEST(StudyThreads, TheLoopLosesNothingWhileOtherThreadsWatchAndSteer) {
  constexpr int budget = 150;
  const TemporaryFolder folder;
  Study study(open_study({.problem = Choice{.name = "summation"},
                          .stop = {.evaluations = budget},
                          .seed = 1,
                          .out = folder.path()}));
  const auto repeat = [](std::function<void()> call) {
    return std::jthread([call = std::move(call)](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2)))
        call();
    });
  };
  {
    const std::array others{repeat([&] {
                              const std::int64_t saved = study.saved_status().tally.evaluations;
                              EXPECT_LE(saved, StudyReader(study.folder()).tally().evaluations);
                            }),
                            repeat([&] {
                              study.set_paused(true);
                              study.change_stop({{"minutes", 60}});
                              study.set_paused(false);
                            }),
                            repeat([&] {
                              study.steer([](SteerableAlgorithm& algorithm) {
                                algorithm.set_population(1, {{"max_mutations", 2}});
                              });
                            })};
    run_tasks(study);
  }
  study.close();
  StudyReader reader(study.folder());
  EXPECT_EQ(reader.tally().evaluations, budget);
  EXPECT_EQ(reader.best("").value_or(Population::Member{}).fitness, budget);
  for (const Kept& kept : reader.kept("")) EXPECT_EQ(reader.kept_file(kept.id, "model"), "model");
}

}  // namespace
}  // namespace brood::producer
