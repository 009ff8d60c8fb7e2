#include "tasks/control/controller/protocol.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "common/raw_json.hpp"

namespace brood::controller {
namespace {

constexpr int max_observations = 4096;
constexpr int max_outputs = 256;

/// Calls `visit` with the text of each element of a list, which is known to be valid JSON. Answers
/// are mostly numbers, and a tree of them would take longer than a quick simulator does.
template <class Visit>
void for_each_element(std::string_view list, std::string_view what, const Visit& visit) {
  if (!list.starts_with('[')) throw Error("{} must be a list, not {:.40}", what, list);
  std::size_t first = 1;
  int depth = 0;
  for (std::size_t at = 1; at < list.size(); ++at) {
    const char letter = list[at];
    if (letter == '"') {
      while (list[++at] != '"') at += list[at] == '\\' ? 1 : 0;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (depth > 0) {
      depth -= letter == ']' || letter == '}' ? 1 : 0;
    } else if (letter == ',' || letter == ']') {
      std::size_t end = at;
      while (first < end && list[first] <= ' ') ++first;
      while (first < end && list[end - 1] <= ' ') --end;
      if (first < end) visit(list.substr(first, end - first));
      first = at + 1;
    }
  }
}

/// JavaScript and many libraries write NaN as null.
double number_in(std::string_view text, std::string_view what) {
  double number = NAN;
  if (text == "null") return number;
  if (std::from_chars(text.begin(), text.end(), number).ec == std::errc::invalid_argument)
    throw Error("{} must have numbers, not {:.40}", what, text);
  return std::abs(number) <= std::numeric_limits<float>::max() ? number : NAN;
}

void read_numbers(std::string_view list, std::string_view what, std::vector<float>& numbers) {
  numbers.clear();
  for_each_element(list, what, [&](std::string_view text) {
    numbers.push_back(static_cast<float>(number_in(text, what)));
  });
}

/// Calls `visit` with each running episode and its entry in the answer's list `key`.
template <class Visit>
void for_each_entry(const raw_json::Object& answer, std::string_view key,
                    std::span<EpisodeState> episodes, const Visit& visit) {
  std::size_t count = 0;
  for_each_element(answer.at(key), key, [&](std::string_view entry) {
    if (count < episodes.size() && !episodes[count].is_done) visit(episodes[count], entry);
    ++count;
  });
  if (count != episodes.size())
    throw Error("{} has {} entries for {} episodes", key, count, episodes.size());
}

void read_observations(const raw_json::Object& answer, const Description& description,
                       std::span<EpisodeState> episodes) {
  for_each_entry(answer, "observations", episodes, [&](EpisodeState& episode, auto entry) {
    read_numbers(entry, "an observation", episode.observation);
    if (episode.observation.size() != description.observation_size())
      throw Error("an observation has {} numbers, not the {} that were described",
                  episode.observation.size(), description.observation_size());
  });
}

void read_ranges(const raw_json::Object& answer, Description& description) {
  read_numbers(answer.at("low"), "low", description.low);
  read_numbers(answer.at("high"), "high", description.high);
  const std::size_t count = description.low.size();
  if (count == 0 || count > max_outputs || count != description.high.size())
    throw Error("low and high must be equally long, with 1 to {} numbers", max_outputs);
  for (std::size_t i = 0; i < count; ++i) {
    const float width = description.high[i] - description.low[i];
    if (!std::isfinite(width) || width < 0)
      throw Error("low and high must be finite, and no low may be above its high");
  }
}

}  // namespace

Description Description::read(std::string_view answer) {
  const raw_json::Object in(answer);
  Description description{
      .name = in.text("name").value_or(""),
      .agents = in.integer("agents", 1, control::max_agents).value_or(1),
      .observations = in.integer("observations", 1, max_observations).value_or(0),
      .choices = in.integer("choices", 1, max_outputs).value_or(0)};
  if (description.observations == 0) throw Error("it must say how many observations there are");
  if ((description.choices > 0) == (in.find("low").value_or("null") != "null"))
    throw Error("it must have either choices, or low and high");
  if (description.choices == 0) read_ranges(in, description);
  return description;
}

void Description::settle_agents(std::string_view reset_answer) {
  std::vector<float> observation;
  for_each_element(raw_json::Object(reset_answer).at("observations"), "observations",
                   [&](auto entry) { read_numbers(entry, "an observation", observation); });
  const bool counts_all = std::ssize(observation) == observations;
  if (counts_all && observations % agents != 0)
    throw Error("{} agents cannot have equal shares of {} observations", agents, observations);
  if (counts_all) observations /= agents;
  if (counts_all && low.size() % agents == 0) return;
  for (std::vector<float>* bounds : {&low, &high}) {
    const std::vector<float> of_one = *bounds;
    for (int i = 1; i < agents; ++i) bounds->insert(bounds->end(), of_one.begin(), of_one.end());
  }
}

std::string Description::text() const {
  return fmt::format("{}, with {} observations and {}{}",
                     to_text(Json(name.empty() ? "unnamed" : name.substr(0, 100))), observations,
                     choices > 0 ? fmt::format("{} choices", choices)
                                 : fmt::format("actions from [{}] to [{}]", fmt::join(low, ", "),
                                               fmt::join(high, ", ")),
                     agents > 1 ? fmt::format(" for its {} agents", agents) : "");
}

int choice_among(std::span<const float> scores) {
  return static_cast<int>(std::ranges::max_element(scores) - scores.begin());
}

std::string reset_request(std::span<const std::int64_t> seeds) {
  return fmt::format("{{\"reset\":[{}]}}\n", fmt::join(seeds, ","));
}

std::string step_request(const Description& description, std::span<const EpisodeState> episodes) {
  const std::size_t choices = description.choices;
  const bool is_list = choices == 0 || description.agents > 1;
  const auto append_action = [&](std::string& out, const EpisodeState& episode) {
    if (episode.is_done) {
      out += "null";
      return;
    }
    if (is_list) out += '[';
    const std::span<const float> outputs = episode.outputs;
    for (std::size_t i = 0; i < outputs.size(); i += std::max<std::size_t>(choices, 1)) {
      if (i > 0) out += ',';
      if (choices > 0) {
        out += fmt::format_int(choice_among(outputs.subspan(i, choices))).c_str();
      } else {
        // Rounding may leave an action just outside its range.
        fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"),
                       std::clamp(outputs[i], description.low[i], description.high[i]));
      }
    }
    if (is_list) out += ']';
  };
  return "{\"step\":" + raw_json::array_of(episodes, append_action) + "}\n";
}

void read_reset(std::string_view answer, const Description& description,
                std::span<EpisodeState> episodes) {
  read_observations(raw_json::Object(answer), description, episodes);
}

void read_step(std::string_view answer, const Description& description,
               std::span<EpisodeState> episodes) {
  const raw_json::Object in(answer);
  for_each_entry(in, "rewards", episodes, [](EpisodeState& episode, std::string_view entry) {
    episode.reward = number_in(entry, "rewards");
  });
  for_each_entry(in, "done", episodes, [](EpisodeState& episode, std::string_view entry) {
    episode.is_done = entry == "true" || entry == "1";
    if (!episode.is_done && entry != "false" && entry != "0")
      throw Error("done must have true or false, not {:.40}", entry);
  });
  // No network sees an episode's last observation, so it may be anything.
  read_observations(in, description, episodes);
}

}  // namespace brood::controller
