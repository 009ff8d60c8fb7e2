#include "producer/search/replicas.hpp"

#include <algorithm>
#include <ranges>

namespace brood::producer {
namespace {

Time after(Time start, Seconds time) {
  return start + std::chrono::duration_cast<Time::duration>(time);
}

}  // namespace

int Replicas::busy(Time now) const {
  const auto is_at_work = [&](const Task& task) { return now < task.overdue; };
  return waiting_ + static_cast<int>(std::ranges::count_if(std::views::values(out_), is_at_work));
}

bool Replicas::awaits_this_round() const {
  return std::ranges::count(std::views::values(out_), round_, &Task::round) > 0;
}

std::optional<Seconds> Replicas::time_for_another(Seconds length, Time now) const {
  if (waiting_ > 0 || busy(now) >= most) return std::nullopt;
  // The round's tasks may be queued behind those of other studies, or their workers may be lost.
  if (!awaits_this_round() || now > after(end_, patience_)) return length;
  const Seconds left = end_ - now;
  return left >= length / 5 ? std::optional(left) : std::nullopt;
}

int Replicas::add(const std::string& key, const std::string& checkpoint, Seconds time, Time now) {
  if (!awaits_this_round() || now > end_) {
    end_ = after(now, time);
    patience_ = time / 8 + Seconds(0.25);
  }
  out_[key] = {round_, checkpoint, after(now, 1.5 * time + Seconds(1))};
  checkpoints_[checkpoint] = round_;
  return added_++;
}

void Replicas::end(const std::string& key, std::optional<Learned> learned, Time now) {
  const Task task = out_.extract(key).mapped();
  if (!learned || !is_wanted(task)) return;
  learned_.push_back(std::move(*learned));
  if (task.round == round_ && waiting_++ == 0) first_back_ = now;
}

std::vector<Learned> Replicas::close_round(Time now) {
  const bool is_over =
      awaits_this_round() ? waiting_ > 0 && now > after(first_back_, patience_) : !learned_.empty();
  if (!is_over) return {};
  ++round_;
  added_ = waiting_ = 0;
  return std::exchange(learned_, {});
}

void Replicas::give_up() {
  round_ += most_missed_merges + 1;
  added_ = waiting_ = 0;
  learned_.clear();
}

void Replicas::take_leftovers(Leftovers& leftovers) {
  std::set<std::string> needed;
  for (auto& [key, task] : out_) {
    needed.insert(task.checkpoint);
    if (!is_wanted(task) && !std::exchange(task.is_cancelled, true))
      leftovers.task_keys.push_back(key);
  }
  std::erase_if(checkpoints_, [&](const auto& sent) {
    const auto& [hash, round] = sent;
    const bool is_spent = round < round_ && !needed.contains(hash);
    if (is_spent) leftovers.blobs.push_back(hash);
    return is_spent;
  });
}

}  // namespace brood::producer
