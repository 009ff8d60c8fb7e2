#include "worker/self_test.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "common/log.hpp"
#include "common/stopping.hpp"
#include "worker/evaluator.hpp"

namespace brood::worker {
namespace {

constexpr Seconds self_test_timeout{120};  // Libraries on a network disk can be slow to load.
constexpr Seconds first_retest{2};
constexpr Seconds longest_retest{60};

/// Empty if the evaluator works.
std::string evaluator_fault(const Program& program, int memory_mb, const std::stop_token& stop) {
  try {
    const TemporaryFolder outbox;  // Each slot needs one.
  } catch (const std::exception& error) {
    return fmt::format("it has no temporary folder: {}", error.what());
  }
  const Evaluator::Limits limits{.timeout = self_test_timeout,
                                 .memory_mb = memory_mb,
                                 .check_period = std::chrono::milliseconds(50)};
  const Evaluator::Answer answer = Evaluator(program).ask(R"({"self_test":true})", limits, stop);
  return answer.kind == wire::Report::Kind::error ? "its self-test failed: " + answer.text : "";
}

/// Empty if the cache works.
std::string cache_fault(const BlobCache& cache) {
  try {
    cache.prove();
    return "";
  } catch (const std::exception& error) {
    return fmt::format("its cache does not work: {}", error.what());
  }
}

std::vector<std::string> types_in(const std::vector<wire::Fault>& faults) {
  std::vector<std::string> types;
  for (const wire::Fault& fault : faults)
    types.insert(types.end(), fault.types.begin(), fault.types.end());
  return types;
}

}  // namespace

SelfTest::SelfTest(OfferedTypes& offered, const Programs& programs, const BlobCache& cache,
                   const std::stop_token& stop)
    : offered_(offered), programs_(programs), cache_(cache) {
  const std::vector<wire::Fault> faults = test(offered_.whole().types, stop);
  offered_.set_self_test_faults(faults);
  thread_ = std::jthread([this, failed = types_in(faults)](const std::stop_token& own) {
    repeat_until_passed(failed, own);
  });
}

std::vector<wire::Fault> SelfTest::test(const std::vector<std::string>& types,
                                        const std::stop_token& stop) const {
  std::map<Command, std::string> of_commands;
  std::optional<std::string> of_cache;
  std::map<std::string, std::vector<std::string>> types_by_cause;
  for (const std::string& type : types) {
    const Program& program = programs_.at(type);
    if (!program.is_built_in) continue;
    if (!of_commands.contains(program.command))
      of_commands[program.command] = evaluator_fault(program, offered_.whole().has.memory_mb, stop);
    std::string cause = of_commands[program.command];
    if (cause.empty() && program.needs_cache) {
      if (!of_cache) of_cache = cache_fault(cache_);
      cause = *of_cache;
    }
    if (!cause.empty()) types_by_cause[cause].push_back(type);
  }
  std::vector<wire::Fault> faults;
  faults.reserve(types_by_cause.size());
  for (const auto& [cause, failed] : types_by_cause)
    faults.push_back({.types = failed, .cause = cause});
  return faults;
}

void SelfTest::repeat_until_passed(std::vector<std::string> failed, const std::stop_token& stop) {
  for (Seconds pause = first_retest; !failed.empty() && sleep_for(pause, stop);
       pause = std::min(2 * pause, longest_retest)) {
    const std::vector<wire::Fault> faults = test(failed, stop);
    if (stop.stop_requested()) return;
    offered_.set_self_test_faults(faults);
    std::vector<std::string> passed = std::exchange(failed, types_in(faults));
    for (const std::string& type : failed) std::erase(passed, type);
    if (!passed.empty()) log::info("the self-test now passes for {}", fmt::join(passed, ", "));
  }
}

}  // namespace brood::worker
