#include "producer/api/producer.hpp"

#include <future>

#include "common/log.hpp"
#include "producer/report/terminal.hpp"
#include "producer/study/dispatcher.hpp"
#include "tasks/contract/interfaces/search.hpp"

namespace brood::producer {

namespace {

std::vector<std::string> task_types_of(const Definition& definition) {
  std::vector types{definition.task_type()};
  if (const auto timing = timing_of(*definition.make_roles().main().problem))
    types.push_back(timing->type);
  if (const auto& trials = definition.problem_kind().trials_type) types.push_back(*trials);
  return types;
}

}  // namespace

Producer::Producer(Study& study, Routers router, Dashboard& dashboard, std::string join_command)
    : study_(study),
      router_(std::move(router)),
      cluster_(router_, task_types_of(study.definition()),
               version_needed_by(*study.definition().make_roles().main().problem)),
      api_(study.folder(), Live{.study = study,
                                .cluster = cluster_,
                                .open_pages = open_pages_,
                                .join_command = std::move(join_command)}),
      serving_(dashboard.serve(api_)) {}

void Producer::run(const std::stop_token& stop) {
  std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
  auto loop = std::async(std::launch::async,
                         [&] { dispatch(study_, cluster_, router_, ending.get_token()); });

  Time last_line = Clock::now();
  while (loop.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    const Study::Status status = study_.status();
    // The loop may be waiting for a router that is down when the time runs out.
    if (status.finished) ending.request_stop();
    if (log::on_terminal()) {
      log::set_status(progress_line(status, cluster_.load()));
    } else if (since(last_line) > Seconds(std::clamp(status.tally.seconds / 10, 5.0, 600.0))) {
      log::info("{}", progress_line(status, cluster_.load()));
      last_line = Clock::now();
    }
  }
  if (log::on_terminal()) log::set_status("");
  loop.get();
  cluster_.stop_watching();
}

void require_some_success(const Study& study) {
  const Study::Status status = study.status();
  const auto last_error = [&] { return StudyReader(study.folder()).last_error(); };
  if (status.tally.failed > 0 && status.tally.failed == status.tally.evaluations)
    throw Error("every evaluation failed{}; the last: {}",
                status.gave_up ? ", so the study stopped early" : "", last_error());
  if (status.gave_up)
    throw Error("the study stopped early, as its candidates kept failing; the last: {}",
                last_error());
}

}  // namespace brood::producer
