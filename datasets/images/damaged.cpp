#include "datasets/images/damaged.hpp"

#include <algorithm>

#include "datasets/parallel.hpp"

namespace brood::datasets {

std::vector<bool> read_all_but_damaged(const std::string& job, const fs::path& folder,
                                       const std::vector<std::string>& names, Remarks& remarks,
                                       const std::function<void(std::size_t)>& read) {
  std::vector<std::string> causes(names.size());
  for_each_in_parallel(job, names.size(), [&](std::size_t i) {
    try {
      read(i);
    } catch (const DamagedImage& damage) {
      causes[i] = "is no readable image: " + damage.cause;
    }
  });
  std::vector<bool> is_damaged(names.size());
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (causes[i].empty()) continue;
    is_damaged[i] = true;
    remarks.left_out.push_back({names[i], "it " + causes[i]});
    faults.push_back(fmt::format("{} {}", (folder / names[i]).string(), causes[i]));
  }
  const std::size_t most_left_out = names.size() < 2 ? 0 : std::max(1UL, names.size() / 10);
  if (faults.size() > most_left_out) {
    throw Error("{} of {} images cannot be read, too many to leave out; replace or remove them: {}",
                faults.size(), names.size(), first_few(faults, 3));
  }
  return is_damaged;
}

}  // namespace brood::datasets
