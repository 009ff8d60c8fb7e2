#include "router/status_text.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/trim.hpp>

#include "common/log.hpp"

namespace brood::router {
namespace {

using Row = std::vector<std::string>;

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths[i]);
    text += boost::trim_right_copy(line) + '\n';
  }
  return text;
}

std::string set_aside_lines(const std::vector<wire::WorkerStatus>& workers) {
  std::string text;
  for (const wire::WorkerStatus& worker : workers) {
    for (const std::string& sentence : worker.why_set_aside())
      text += '\n' + log::indented(sentence) + '\n';
  }
  return text;
}

}  // namespace

std::string status_text(const std::vector<wire::QueueStatus>& queues,
                        const std::vector<wire::WorkerStatus>& workers) {
  std::vector<Row> queue_rows{{"TYPE", "QUEUED", "RUNNING", "SLOTS", "WAITING BECAUSE"}};
  for (const wire::QueueStatus& queue : queues) {
    queue_rows.push_back({log::one_line(queue.type), std::to_string(queue.queued),
                          std::to_string(queue.running), std::to_string(queue.slots),
                          log::one_line(queue.waiting_because)});
  }
  std::vector<Row> worker_rows{
      {"WORKER", "VERSION", "BUSY", "FINISHED", "CORES", "MB A SLOT", "GPU", "TYPES"}};
  for (const wire::WorkerStatus& worker : workers) {
    const wire::Offer& offer = worker.offer;
    worker_rows.push_back(
        {log::one_line(offer.name), log::one_line(offer.version),
         offer.is_yielding ? "yielding" : fmt::format("{} of {}", worker.tasks.size(), offer.slots),
         std::to_string(worker.finished), std::to_string(offer.has.cores),
         std::to_string(offer.has.memory_mb), offer.has.gpu ? "yes" : "no",
         log::one_line(fmt::to_string(fmt::join(offer.types, ", ")))});
  }
  return fmt::format("{}\n{}{}", queues.empty() ? "No task waits or runs.\n" : aligned(queue_rows),
                     workers.empty() ? "No worker is connected.\n" : aligned(worker_rows),
                     set_aside_lines(workers));
}

}  // namespace brood::router
