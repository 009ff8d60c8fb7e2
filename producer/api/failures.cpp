#include "producer/api/failures.hpp"

#include <boost/algorithm/string.hpp>

#include "common/log.hpp"
#include "producer/store/queries.hpp"

namespace brood::producer {
namespace {

constexpr int most_failures_read = 10'000;
constexpr std::size_t most_groups = 50;

/// Causes that differ only in their numbers are one.
std::string without_numbers(std::string cause) {
  std::erase_if(cause, boost::is_any_of("0123456789.-"));
  return cause;
}

}  // namespace

std::string cause_of(std::string_view error) {
  const std::string text = boost::trim_copy(log::printable(error));
  const std::size_t first_end = text.find('\n');
  if (first_end == std::string::npos) return fmt::format("{:.300}", text);
  return fmt::format("{:.150} … {:.150}", text.substr(0, first_end),
                     boost::trim_copy(text.substr(text.rfind('\n'))));
}

Json group_failures(StudyReader& reader) {
  Json::array_t groups;
  std::map<std::string, std::size_t> places;
  int read = 0;
  for (const IndividualId id : select_ids(reader, {.state = "failed"}, 0, most_failures_read)) {
    ++read;
    const Outcome outcome = reader.outcome(id).value_or(Outcome{});
    const std::string cause = cause_of(outcome.error);
    const auto [place, is_new] = places.try_emplace(without_numbers(cause), groups.size());
    if (is_new) {
      groups.push_back(
          {{"cause", cause}, {"latest", id}, {"count", 0}, {"workers", Json::object()}});
    }
    Json& group = groups[place->second];
    group["count"] = group["count"].get<int>() + 1;
    if (!outcome.worker.empty())
      group["workers"][outcome.worker] = group["workers"].value(outcome.worker, 0) + 1;
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Json& group) { return group["count"].get<int>(); });
  groups.resize(std::min(groups.size(), most_groups));
  return {{"read", read}, {"causes", places.size()}, {"groups", groups}};
}

}  // namespace brood::producer
