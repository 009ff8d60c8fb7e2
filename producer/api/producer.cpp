#include "producer/api/producer.hpp"

#include <future>
#include <ostream>

#include "common/log.hpp"
#include "producer/report/terminal.hpp"
#include "producer/study/dispatcher.hpp"

namespace brood::producer {

Producer::Producer(OpenedStudy opened, Routers router, Dashboard& dashboard,
                   const JoinCommand& join_command, bool is_paused)
    : study_(std::move(opened)),
      router_(std::move(router)),
      cluster_(router_, task_types_of(study_.definition()), version_needed_by(study_.problem())),
      api_(study_.folder(), Live{.study = study_,
                                 .cluster = cluster_,
                                 .open_pages = open_pages_,
                                 .join_command = join_command(study_.definition())}) {
  if (is_paused) study_.set_paused(true);
  serving_ = dashboard.serve(api_);
}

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

void Producer::report(std::ostream& out, bool as_json) {
  StudyReader reader(study_.folder());
  Results results(reader);
  const StudyResult summary = results.summary();
  const std::string text = describe_result(results, summary);
  out << (as_json ? to_text(summary.to_json()) + '\n' : text) << std::flush;
  open_pages_.hand_over(text);
  require_some_success();
}

void Producer::announce(const std::string& dashboard_url) const {
  for (const std::string note : study_.definition().data_summary.at("notes")) log::info("{}", note);
  const auto evaluations = study_.status().tally.evaluations;
  log::info("study: {}{}", study_.folder().path.string(),
            evaluations > 0 ? fmt::format(", resumed after {} evaluations", evaluations) : "");
  log::info("dashboard: {}", dashboard_url);
}

void Producer::require_some_success() const {
  const Study::Status status = study_.status();
  const auto last_error = [&] { return StudyReader(study_.folder()).last_error(); };
  if (status.tally.failed > 0 && status.tally.failed == status.tally.evaluations)
    throw Error("every evaluation failed{}; the last: {}",
                status.gave_up ? ", so the study stopped early" : "", last_error());
  const Tally& tally = status.tally;
  if (status.finished && tally.evaluations == 0 && tally.seconds > 0 && tally.is_out_of_time())
    throw Error("the time was up before any evaluation had ended; more --minutes extend the study");
  if (status.gave_up)
    throw Error("the study stopped early, as its candidates kept failing; the last: {}",
                last_error());
}

}  // namespace brood::producer
