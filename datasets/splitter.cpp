#include "datasets/splitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "common/random.hpp"
#include "datasets/scenes.hpp"

namespace brood::datasets {
namespace {

using Group = std::vector<SplitItem*>;
using PerClass = std::map<int, double>;

/// So many judge a model well enough.
constexpr double enough_items = 5000;

PerClass count_classes(const Group& items) {
  PerClass counts;
  for (const SplitItem* item : items) {
    for (const int label : item->labels) ++counts[label];
  }
  return counts;
}

/// Of train, validation and perhaps test. Large data holds out less.
std::vector<double> shares_for(std::size_t items, bool with_test) {
  constexpr double least_share = 1.0 / 12;
  const double held_out =
      std::clamp(enough_items / static_cast<double>(items), least_share, with_test ? 0.15 : 0.2);
  if (with_test) return {1 - 2 * held_out, held_out, held_out};
  return {1 - held_out, held_out};
}

/// A twentieth of a class; but two examples of a small one, as long as that leaves ten runs, and
/// less of a large one, so that its small share can be met.
double run_length(double examples) {
  const double runs = examples > enough_items ? 60 : 20;
  return std::max(examples / runs, std::min(2.0, examples / 10));
}

/// `frame7_` of `frame7_2.png`: patches of one frame tend to differ in their last number alone.
std::string before_last_number(const SplitItem& item) {
  const std::string stem = item.origin.substr(0, item.origin.rfind('.'));
  return stem.substr(0, stem.find_last_not_of("0123456789") + 1);
}

/// `fill` is 1 for a run of the usual length.
bool run_ends_between(const SplitItem& last, const SplitItem& next, double fill) {
  if (fill < 1 || last.origin == next.origin) return false;
  return fill >= 1.5 || before_last_number(last) != before_last_number(next);
}

/// All classes are sorted together, as a frame gives patches of several.
std::vector<Group> runs_of_names(Group items) {
  std::ranges::stable_sort(items, comes_before, &SplitItem::origin);
  const PerClass totals = count_classes(items);
  std::vector<Group> runs;
  PerClass in_run;
  double fill = 0;
  for (SplitItem* item : items) {
    if (runs.empty() || run_ends_between(*runs.back().back(), *item, fill)) {
      runs.emplace_back();
      in_run.clear();
      fill = 0;
    }
    runs.back().push_back(item);
    for (const int label : item->labels)
      fill = std::max(fill, ++in_run[label] / run_length(totals.at(label)));
  }
  return runs;
}

/// Groups with the rarest class come first, as they are the hardest to place, and then the largest.
void sort_for_assigning(std::vector<Group>& groups, const PerClass& totals) {
  Random(1).shuffle(groups);
  std::multimap<std::pair<double, std::ptrdiff_t>, Group> sorted;
  for (Group& group : groups) {
    double rarest = INFINITY;
    for (const auto& [label, count] : count_classes(group))
      rarest = std::min(rarest, totals.at(label));
    const std::pair rank(rarest, -std::ssize(group));
    sorted.emplace(rank, std::move(group));
  }
  groups.clear();
  for (auto& [rank, group] : sorted) groups.push_back(std::move(group));
}

/// Gives each group to the split that lacks most of what it holds. Counts the classes that train or
/// validation is then without.
std::size_t assign_groups(std::vector<Group> groups, const PerClass& totals,
                          const std::vector<double>& shares) {
  sort_for_assigning(groups, totals);
  std::vector<PerClass> held(shares.size());
  for (const Group& group : groups) {
    const PerClass counts = count_classes(group);
    std::vector<double> fullness(shares.size());
    for (std::size_t split = 0; split < shares.size(); ++split) {
      for (const auto& [label, count] : counts) {
        const double total = totals.at(label);
        fullness[split] += count * held[split][label] / (shares[split] * total * total);
      }
    }
    const auto emptiest = std::ranges::min_element(fullness) - fullness.begin();
    for (SplitItem* item : group) item->split = static_cast<Split>(emptiest);
    for (const auto& [label, count] : counts) held[emptiest][label] += count;
  }
  return std::ranges::count_if(totals, [&](const auto& total) {
    return held[0][total.first] == 0 || held[1][total.first] == 0;
  });
}

/// Such as `recordings/`, if that holds nothing but folders and is all that there is.
std::size_t length_of_common_folders(const Group& items) {
  for (std::size_t length = 0;;) {
    const std::size_t slash = items.front()->origin.find('/', length);
    if (slash == std::string::npos) return length;
    const std::string folder = items.front()->origin.substr(0, slash + 1);
    const auto lies_deeper = [&](const SplitItem* item) {
      return item->origin.starts_with(folder) &&
             item->origin.find('/', folder.size()) != std::string::npos;
    };
    if (!std::ranges::all_of(items, lies_deeper)) return length;
    length = folder.size();
  }
}

struct Splitting {
  std::string words;  // For how it was done.
  std::size_t lacking_classes = 0;
  bool is_by_subfolder = false;
};

Splitting split_by_names(const Group& items, bool with_test) {
  const std::size_t common = length_of_common_folders(items);
  std::map<std::string, Group> subfolders;
  Group loose;
  for (SplitItem* item : items) {
    const std::size_t slash = item->origin.find('/', common);
    Group& group = slash == std::string::npos ? loose : subfolders[item->origin.substr(0, slash)];
    group.push_back(item);
  }
  const PerClass totals = count_classes(items);
  const std::vector<double> shares = shares_for(items.size(), with_test);
  const std::vector<Group> runs = runs_of_names(items);
  const std::size_t lacking_with_runs = assign_groups(runs, totals, shares);
  if (!subfolders.empty()) {
    std::vector<Group> groups = runs_of_names(loose);
    for (const auto& [name, group] : subfolders) groups.push_back(group);
    if (const std::size_t lacking = assign_groups(groups, totals, shares);
        lacking <= lacking_with_runs) {
      return {fmt::format("by subfolder: each of the {} stays whole", subfolders.size()), lacking,
              true};
    }
    assign_groups(runs, totals, shares);
  }
  return {fmt::format("by {} runs of neighbouring file names{}: each run stays whole", runs.size(),
                      subfolders.empty() ? "" : ", as there are too few subfolders"),
          lacking_with_runs};
}

/// Large groups can leave a split too little, be it of items or of their labels. Where each split
/// has one whole recording, training must do with less.
bool has_useful_shares(const Group& items, std::size_t groups, const std::vector<double>& shares) {
  const double least_for_training = groups == shares.size() ? 0.3 : 0.49;
  for (const bool counts_labels : {false, true}) {
    std::vector<double> held(shares.size());
    for (const SplitItem* item : items)
      held[static_cast<std::size_t>(item->split)] +=
          counts_labels ? static_cast<double>(item->labels.size()) : 1;
    const double total = std::reduce(held.begin(), held.end());
    for (std::size_t split = 0; split < shares.size(); ++split) {
      if (held[split] < total * (split == 0 ? least_for_training : shares[split] / 3)) return false;
    }
  }
  return true;
}

/// Improves on `by_names`, if the pictures show that the names hid which frames are neighbours.
/// Gives the words for the splitting that the items then have.
std::string split_by_pictures(const Group& items, bool with_test, const Splitting& by_names) {
  Scenes scenes(items);
  // Names in a random order leak about 70%. Those in the order of time know more than likeness
  // does.
  if (scenes.leaking_share() < 0.5) scenes.keep_only_near_copies();
  const double leak_by_names = scenes.leaking_share();
  // Subfolders are the user's word, and yield only to a clear case of whole scenes.
  const double leak_to_beat = leak_by_names - (by_names.is_by_subfolder ? 0.6 : 0.05);
  if (leak_to_beat <= 0) return by_names.words;
  std::vector<Scenes::Limits> attempts{{1, 1}};
  if (!by_names.is_by_subfolder)
    attempts.insert(attempts.end(), {{1, 0.12}, {0.12, 0.12}, {0.05, 0.05}, {0.02, 0.02}});

  std::vector<std::pair<std::string, Split>> before;
  for (const SplitItem* item : items) before.emplace_back(item->origin, item->split);
  const PerClass totals = count_classes(items);
  const std::vector<double> shares = shares_for(items.size(), with_test);
  for (const Scenes::Limits& limits : attempts) {
    for (std::size_t i = 0; std::string& origin : scenes.origins(limits))
      items[i++]->origin = std::move(origin);
    const std::vector<Group> groups = runs_of_names(items);
    if (assign_groups(groups, totals, shares) <= by_names.lacking_classes &&
        has_useful_shares(items, groups.size(), shares) && scenes.leaking_share() < leak_to_beat) {
      return fmt::format(
          "by what the pictures show, as the names do not keep lookalikes together: "
          "each of {} groups stays whole",
          groups.size());
    }
  }
  for (std::size_t i = 0; i < items.size(); ++i)
    std::tie(items[i]->origin, items[i]->split) = before[i];
  return by_names.words;
}

void give_copies_one_origin(const Group& items) {
  std::unordered_map<std::string_view, const SplitItem*> originals;
  for (SplitItem* item : items) {
    if (item->contents.empty()) continue;
    const auto [original, is_new] = originals.emplace(item->contents, item);
    if (!is_new) item->origin = original->second->origin;
  }
}

}  // namespace

void complete_splits(std::span<SplitItem> items, Remarks& remarks) {
  if (items.empty()) return;
  const auto has = [&](Split split) {
    return std::ranges::count(items, split, &SplitItem::split) > 0;
  };
  if (!has(Split::train)) {
    remarks.notes.emplace_back("The data has no train split, so all of it is split anew.");
    for (SplitItem& item : items) item.split = Split::train;
  }
  if (has(Split::validation)) return;
  Group unsplit;
  for (SplitItem& item : items) {
    if (item.split == Split::train) unsplit.push_back(&item);
  }
  give_copies_one_origin(unsplit);
  const bool with_test = !has(Split::test);
  remarks.notes.push_back(fmt::format(
      "{} {}.",
      with_test ? "Split into train, validation and test" : "Validation was taken from train",
      split_by_pictures(unsplit, with_test, split_by_names(unsplit, with_test))));
}

void warn_of_copies_in_two_splits(std::span<const SplitItem> items, Remarks& remarks) {
  std::unordered_map<std::string_view, const SplitItem*> originals;
  for (const SplitItem& item : items) {
    if (item.contents.empty()) continue;
    const SplitItem& original = *originals.emplace(item.contents, &item).first->second;
    if (original.split == item.split) continue;
    remarks.warnings.push_back({fmt::format("{} (as {})", item.name, original.name),
                                "the same picture is in two splits, which flatters a model"});
  }
}

void warn_of_near_copies(std::span<const SplitItem> items, std::string_view what,
                         Remarks& remarks) {
  // Before a fixed camera some frames are alike by chance, and empty ones always are.
  constexpr double harmless_share = 0.2;
  std::vector<const SplitItem*> compared;
  std::vector<const Look*> looks;
  double held_out = 0;
  for (const SplitItem& item : items) {
    if (item.look == nullptr || !item.look->has_objects()) continue;
    compared.push_back(&item);
    looks.push_back(item.look);
    if (item.split != Split::train) ++held_out;
  }
  if (held_out == 0) return;
  const auto is_held_out = [&](std::size_t i) { return compared[i]->split != Split::train; };
  const auto lookalikes = find_lookalikes(looks, [&](std::size_t one, std::size_t other) {
    return is_held_out(one) != is_held_out(other);
  });
  std::vector<std::string> pairs;
  for (std::size_t i = 0; i < compared.size(); ++i) {
    const auto copy = std::ranges::find_if(lookalikes[i], &Lookalike::is_near_copy);
    if (is_held_out(i) && copy != lookalikes[i].end())
      pairs.push_back(
          fmt::format("{} (like {})", compared[i]->name, compared[copy->position]->name));
  }
  const double share = static_cast<double>(pairs.size()) / held_out;
  if (share <= harmless_share) return;
  const std::string reason = fmt::format(
      "{} of {} held-out {} ({:.0f}%) have a near copy in the training split, which flatters a "
      "model; hold out whole recordings",
      pairs.size(), held_out, what, 100 * share);
  for (const std::string& pair : pairs) remarks.warnings.push_back({pair, reason});
}

}  // namespace brood::datasets
