#include "producer/api/producer.hpp"

#include <future>
#include <ostream>

#include "common/log.hpp"
#include "common/stopping.hpp"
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

void Producer::run(const std::stop_token& stop, const std::function<void(const Phase&)>& watch) {
  std::stop_source ending;
  const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
  auto loop = std::async(std::launch::async, [&] {
    if (study_.is_by_hand()) return await_trials(stop);
    dispatch(study_, cluster_, router_, ending.get_token());
  });

  Time last_line = Clock::now();
  while (loop.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    const Study::Status status = study_.status();
    // The loop may be waiting for a router that is down when the time runs out.
    if (status.finished) ending.request_stop();
    if (watch) watch(Phase::of(status, cluster_.load()));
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

/// It outlasts the study's end while a page is in use, as the last result may be mistyped too.
void Producer::await_trials(const std::stop_token& stop) {
  constexpr Seconds time_to_correct{600};
  bool has_said_so = false;
  do {
    study_.next_tasks(1);  // There are none, but this saves the study's clock.
    if (!study_.status().finished) continue;
    if (!open_pages_.has_seen_one_within(time_to_correct)) break;
    if (!std::exchange(has_said_so, true))
      log::info("the study has ended, and its page still takes corrections; Ctrl-C closes it");
  } while (sleep_for(Seconds(0.2), stop));
  study_.close();
}

void Producer::report(std::ostream& out, bool as_json) {
  StudyReader reader(study_.folder());
  Results results(reader);
  const StudyResult summary = results.summary();
  Json report = report_for_pages(results, summary);
  out << (as_json ? to_text(summary.to_json()) + '\n' : report.at("text").get<std::string>())
      << std::flush;
  open_pages_.hand_over(std::move(report));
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
