#include "tasks/ball_detector/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "common/random.hpp"
#include "tasks/image.hpp"

namespace brood::ball {
namespace {

using Group = std::vector<PatchFile*>;
using PerClass = std::array<double, 2>;

constexpr int runs_per_class = 20;

PerClass count_classes(const Group& files) {
  PerClass counts{};
  for (const PatchFile* file : files) ++counts.at(file->ball);
  return counts;
}

/// `frame7_` of `frame7_2.png`: patches of one frame tend to differ in their last number alone.
std::string before_last_number(const PatchFile& file) {
  const std::string stem = file.below_class.stem();
  return stem.substr(0, stem.find_last_not_of("0123456789") + 1);
}

/// Both classes are sorted together, as a frame gives patches of both.
std::vector<Group> runs_of_names(Group files) {
  std::ranges::stable_sort(files, comes_before, [](const PatchFile* file) -> const std::string& {
    return file->below_class.native();
  });
  const PerClass totals = count_classes(files);
  std::vector<Group> runs;
  PerClass fill{};
  for (PatchFile* file : files) {
    const double fullest = std::max(fill[0], fill[1]);
    if (runs.empty() || fullest >= 1.5 ||
        (fullest >= 1 && before_last_number(*file) != before_last_number(*runs.back().back()))) {
      runs.emplace_back();
      fill = {};
    }
    runs.back().push_back(file);
    fill.at(file->ball) += runs_per_class / totals.at(file->ball);
  }
  return runs;
}

/// Gives each group, the largest first, to the split that lacks most of what it holds. False if
/// that leaves train or validation without a class.
bool deal(std::vector<Group> groups, const PerClass& totals, bool with_test) {
  const std::vector<double> shares =
      with_test ? std::vector{0.7, 0.15, 0.15} : std::vector{0.8, 0.2};
  Random(1).shuffle(groups);
  std::ranges::stable_sort(groups, std::greater(), &Group::size);
  std::vector<PerClass> held(shares.size());
  for (const Group& group : groups) {
    const PerClass counts = count_classes(group);
    std::vector<double> fullness(shares.size());
    for (std::size_t split = 0; split < shares.size(); ++split) {
      for (const int ball : {0, 1}) {
        if (counts.at(ball) > 0)
          fullness[split] += counts.at(ball) * held[split].at(ball) /
                             (shares[split] * totals.at(ball) * totals.at(ball));
      }
    }
    const auto split = std::ranges::min_element(fullness) - fullness.begin();
    for (PatchFile* file : group) {
      file->split = static_cast<Split>(split);
      ++held[split].at(file->ball);
    }
  }
  return std::ranges::all_of(std::array{0, 1}, [&](int ball) {
    return totals.at(ball) == 0 || (held[0].at(ball) > 0 && held[1].at(ball) > 0);
  });
}

}  // namespace

std::string split_files(const std::vector<PatchFile*>& files, bool with_test) {
  std::map<std::string, Group> subfolders;
  Group loose;
  for (PatchFile* file : files) {
    (file->below_class.has_parent_path() ? subfolders[*file->below_class.begin()] : loose)
        .push_back(file);
  }
  const PerClass totals = count_classes(files);
  const std::string_view what =
      with_test ? "Split into train, validation and test" : "Validation was taken from train";
  if (!subfolders.empty()) {
    std::vector<Group> groups = runs_of_names(loose);
    for (const auto& [name, group] : subfolders) groups.push_back(group);
    if (deal(groups, totals, with_test)) {
      return fmt::format("{} by subfolder: each of the {} stays whole.", what, subfolders.size());
    }
  }
  const std::vector<Group> runs = runs_of_names(files);
  deal(runs, totals, with_test);
  return fmt::format("{} by {} runs of neighbouring file names{}: each run stays whole.", what,
                     runs.size(), subfolders.empty() ? "" : ", as there are too few subfolders");
}

}  // namespace brood::ball
