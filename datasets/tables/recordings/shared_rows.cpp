#include "datasets/tables/recordings/shared_rows.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

namespace brood::datasets {
namespace {

/// Rows that stay the same prove nothing, so a window spans this many changes.
constexpr std::size_t changes_in_window = 16;
/// Two experiments may start alike, but not stay so for this many changes.
constexpr std::int64_t changes_beyond_doubt = 200;
/// A later export may have corrected so many rows in a row.
constexpr int most_corrected_rows = 3;

bool have_same_readings(std::span<const double> one, std::span<const double> other) {
  return std::ranges::equal(
      one, other, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

/// The rows of a recording that differ from the row before them.
class RowChanges {
 public:
  explicit RowChanges(const Recording& recording) {
    for (std::int64_t index = 1; index < recording.rows(); ++index) {
      const std::span<const double> row = recording.row(index);
      if (have_same_readings(row, recording.row(index - 1))) continue;
      rows_.push_back(index);
      hashes_.push_back(boost::hash_range(row.begin(), row.end()));
    }
  }

  std::size_t windows() const { return rows_.size() - std::min(rows_.size(), changes_in_window); }
  std::int64_t first_row(std::size_t window) const { return rows_[window]; }
  std::size_t hash(std::size_t window) const {
    std::size_t hash = 0;
    for (std::size_t change = window; change < window + changes_in_window; ++change) {
      boost::hash_combine(hash, hashes_[change]);
      boost::hash_combine(hash, rows_[change + 1] - rows_[change]);
    }
    return hash;
  }

 private:
  std::vector<std::int64_t> rows_;
  std::vector<std::size_t> hashes_;
};

struct RowPlace {
  bool exists(std::int64_t offset) const {
    return row + offset >= 0 && row + offset < recording->rows();
  }
  std::span<const double> at(std::int64_t offset) const { return recording->row(row + offset); }

  const Recording* recording;
  std::int64_t row;
};

/// How far two recordings agree from two places on, forwards or backwards.
struct Agreement {
  Agreement(RowPlace one, RowPlace other, std::int64_t direction) {
    int differing = 0;
    for (std::int64_t offset = 0; one.exists(offset) && other.exists(offset); offset += direction) {
      if (have_same_readings(one.at(offset), other.at(offset))) {
        if (!have_same_readings(one.at(offset), one.at(last))) ++changes;
        last = offset;
        differing = 0;
      } else if (++differing > most_corrected_rows) {
        return;
      }
    }
    reaches_an_end = true;
  }

  std::int64_t last = 0;  // The offset of the furthest row that both have.
  std::int64_t changes = 0;
  bool reaches_an_end = false;
};

/// Windows of the recordings that keep their rows.
class KnownRows {
 public:
  struct Shared {
    Recording* recording;
    RowRange rows;
    const Recording* holder;
  };

  /// Notes the rows that earlier recordings hold too.
  void add(Recording& recording) {
    const RowChanges changes(recording);
    std::int64_t done = 0;
    for (std::size_t window = 0; window < changes.windows() && !windows_.empty(); ++window) {
      const RowPlace here{&recording, changes.first_row(window)};
      if (here.row < done) continue;
      const auto known = windows_.find(changes.hash(window));
      if (known == windows_.end() || !may_be_copy(recording, known->second)) continue;
      const Agreement before(here, known->second.place, -1);
      const Agreement after(here, known->second.place, 1);
      if (!(before.reaches_an_end && after.reaches_an_end) &&
          before.changes + after.changes < changes_beyond_doubt)
        continue;
      const RowRange rows{std::max(done, here.row + before.last), here.row + after.last + 1};
      shared.push_back({&recording, rows, known->second.place.recording});
      done = rows.end;
    }
    for (std::size_t window = 0; window < changes.windows(); window += changes_in_window) {
      const auto [known, is_new] = windows_.try_emplace(
          changes.hash(window), Window{.place = {&recording, changes.first_row(window)}});
      if (!is_new && known->second.place.recording == &recording) known->second.recurs = true;
    }
  }

  std::vector<Shared> shared;

 private:
  struct Window {
    RowPlace place;
    bool recurs = false;  // In its own recording, as the readings of a fixed cycle do.
  };

  static bool may_be_copy(const Recording& recording, const Window& window) {
    const Recording& other = *window.place.recording;
    if (recording.file == other.file) return false;
    if (!recording.dates || !other.dates) return !window.recurs;
    return recording.dates->first <= other.dates->second &&
           other.dates->first <= recording.dates->second;
  }

  std::unordered_map<std::size_t, Window> windows_;
};

/// The earlier in `order` keeps the rows.
void clear_later_copies(std::vector<Recording>& recordings, const std::vector<std::size_t>& order,
                        Remarks& remarks) {
  if (std::ranges::all_of(order, [&](std::size_t index) {
        return recordings[index].file == recordings[order[0]].file;
      }))
    return;
  KnownRows known;
  for (const std::size_t index : order) known.add(recordings[index]);
  for (const auto& [recording, rows, holder] : known.shared) {
    recording->clear(rows);
    remarks.left_out.push_back(
        {fmt::format("{}, rows {} to {}", recording->name, rows.begin + 1, rows.end),
         fmt::format("{} holds the same rows", holder->name)});
  }
}

}  // namespace

void clear_shared_rows(std::vector<Recording>& recordings, const std::vector<Split>& splits,
                       Remarks& remarks) {
  std::vector<std::size_t> order(recordings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t index) { return recordings[index].rows(); });
  const std::set<Split> distinct(splits.begin(), splits.end());
  for (const Split split : distinct) {
    std::vector<std::size_t> own = order;
    std::erase_if(own, [&](std::size_t index) { return splits[index] != split; });
    clear_later_copies(recordings, own, remarks);
  }
  if (distinct.size() == 1) return;
  // Of two whole copies, the one that the user held out stays.
  std::ranges::stable_sort(order, std::less(), [&](std::size_t index) {
    return std::pair(recordings[index].rows(), -static_cast<int>(splits[index]));
  });
  clear_later_copies(recordings, order, remarks);
}

}  // namespace brood::datasets
