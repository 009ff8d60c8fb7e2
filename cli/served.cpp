#include "cli/served.hpp"

#include <unistd.h>

#include <csignal>

#include "cli/join_command.hpp"
#include "producer/api/producer.hpp"
#include "web/pages.hpp"

namespace brood::cli {

void run_served(StudyFlags& flags, const Json& orders, const Routers& router,
                const std::string& join_url) {
  if (auto readable = orders.at("readable").get<std::vector<fs::path>>(); !readable.empty()) {
    readable.insert(readable.end(), {flags.flags.out, "/proc/sys"});  // A lock names its machine.
    confine_reading(readable);
  }
  producer::OpenedStudy opened = flags.open();
  if (orders.contains("stop")) opened.stop.update(orders["stop"]);
  opened.timeout_minutes = orders.value("timeout_minutes", opened.timeout_minutes);
  opened.is_by_hand = orders.value("by_hand", opened.is_by_hand);
  const Json settings{{"paused", orders.value("paused", false)},
                      {"stop", opened.stop.to_json()},
                      {"timeout_minutes", opened.timeout_minutes},
                      {"by_hand", opened.is_by_hand}};

  const std::stop_token stop = stop_on_signals();
  std::thread([] {
    char ignored = 0;
    std::ignore = read(STDIN_FILENO, &ignored, 1);
    kill(getpid(), SIGTERM);
  }).detach();
  const std::string& token = router.endpoints.front().token;
  producer::Dashboard dashboard({.token = token}, web::pages());
  producer::Study study(std::move(opened));
  study.set_paused(settings["paused"]);
  producer::Producer running(study, router, dashboard,
                             join_command(join_url, hidden(token), study.definition()));
  print(to_text({{"url", dashboard.server().url()}, {"settings", settings}}) + '\n');
  running.run(stop);
  if (!study.status().finished) return;
  producer::require_some_success(study);
  print(to_text({{"finished", true}}) + '\n');
}

}  // namespace brood::cli
